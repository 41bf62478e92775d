// The C interface from C++11. Each thread has its own last error.

#include <cistern/cistern.h>

#include <string>
#include <thread>

int main() {
    cistern_fail(CISTERN_ERROR_IO, "of the first thread");
    std::string other;
    std::thread([&] {
        other = cistern_error_message();
        cistern_type_size(CISTERN_FLOAT64, nullptr);
        other += cistern_error_message();
    }).join();
    const std::string own = cistern_error_message();
    return own == "of the first thread" && other == "bytes is a null pointer" ? 0 : 1;
}
