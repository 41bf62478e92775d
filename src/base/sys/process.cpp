#include "base/sys/process.hpp"

#include "base/message.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace cistern::sys {
namespace {

constexpr const char* unknown_word = "?";

std::string first_word_in(const char* path) {
    std::string word = unknown_word;
    std::ifstream(path) >> word;
    return word;
}

/// Where a process's number has a meaning.
struct Machine {
    std::string host = first_word_in("/proc/sys/kernel/hostname");
    std::string boot = first_word_in("/proc/sys/kernel/random/boot_id");
    std::string container = [] {
        std::error_code error;
        const std::string name = std::filesystem::read_symlink("/proc/self/ns/pid", error);
        return error ? unknown_word : name;
    }();
};

struct ProcessStatus {
    bool is_zombie = false;
    std::string start_time = unknown_word;  ///< Tells it from a later one with the same number.
};

ProcessStatus status_of_process(pid_t process) {
    std::string line;
    std::getline(std::ifstream(concat("/proc/", process, "/stat")), line);
    // The fields from the third on follow the program's name, which may hold any character.
    std::istringstream words(line.substr(line.rfind(')') + 1));
    std::array<std::string, 20> fields;
    for (std::string& field : fields) {
        words >> field;
    }
    return words ? ProcessStatus{fields.front() == "Z", fields.back()} : ProcessStatus();
}

}  // namespace

std::string describe_this_process() {
    const Machine here;
    return concat(here.host, ' ', getpid(), ' ', status_of_process(getpid()).start_time, ' ',
                  here.boot, ' ', here.container);
}

bool has_ended(const std::string& description) {
    const Machine here;
    Machine there = here;
    pid_t process = 0;
    std::string start_time;
    std::istringstream words(description);
    words >> there.host >> process >> start_time >> there.boot >> there.container;
    if (!words || process <= 0 || there.host != here.host || here.boot == unknown_word ||
        there.boot == unknown_word) {
        return false;
    }
    if (there.boot != here.boot) {
        return here.host != "localhost";  // Any number of machines may have that name.
    }
    if (there.container != here.container) {
        return false;
    }
    if (kill(process, 0) != 0 && errno == ESRCH) {
        return true;
    }
    const ProcessStatus status = status_of_process(process);
    return status.is_zombie || (status.start_time != unknown_word && start_time != unknown_word &&
                                status.start_time != start_time);
}

}  // namespace cistern::sys
