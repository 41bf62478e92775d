// Prints the dump of the file that it is given.
#include "format/decode/dump.hpp"

#include <filesystem>
#include <fstream>
#include <iostream>

int main(int count, char** arguments) {
    if (count != 2) {
        std::cerr << "usage: decode-dump FILE\n";
        return 2;
    }
    try {
        std::ifstream file(arguments[1], std::ios::binary);
        file.exceptions(std::ios::failbit);
        const auto read = [&](std::uint64_t position, std::span<std::byte> bytes) {
            file.seekg(static_cast<std::streamoff>(position));
            file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
        };
        const std::uint64_t size = std::filesystem::file_size(arguments[1]);
        std::cout << test::dump(std::make_shared<test::decode::PagedSource>(size, read),
                                {.checks_lookups = true});
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
