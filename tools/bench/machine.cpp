#include "machine.hpp"

#include "base/sys/directory.hpp"
#include "base/sys/file.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <chrono>
#include <fstream>
#include <set>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

namespace fs = std::filesystem;

std::uint64_t peak_resident_bytes() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (std::uint64_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) {
            return kibibytes * 1024;
        }
    }
    throw std::runtime_error("cannot read the peak memory from /proc/self/status");
}

/// Also trims the heap, or memory that an earlier run freed would hide this one's use.
void reset_peak() {
    malloc_trim(0);
    if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush)) {
        throw std::runtime_error("cannot reset the peak memory through /proc/self/clear_refs");
    }
}

}  // namespace

Cost cost_of(const std::function<void()>& work, const std::function<void()>& ready) {
    reset_peak();
    const std::uint64_t before = peak_resident_bytes();
    ready();
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    return {time.count(), std::max(peak_resident_bytes(), before) - before};
}

void warm_memory(std::uint64_t bytes, const std::function<void()>& meanwhile) {
    void* const memory =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        throw std::runtime_error("cannot map " + std::to_string(bytes) + " bytes to warm them");
    }
    // The page cache takes large blocks too, and small pages would leave those cold.
    madvise(memory, bytes, MADV_HUGEPAGE);
    for (std::uint64_t offset = 0; offset < bytes; offset += 4096) {
        static_cast<volatile char*>(memory)[offset] = 1;
    }
    meanwhile();
    munmap(memory, bytes);
}

void sync_tree(const fs::path& directory, int rank, int ranks) {
    std::set<fs::path> paths(fs::recursive_directory_iterator(directory), {});
    paths.insert(directory);
    int turn = 0;
    for (const fs::path& path : paths) {
        if (turn++ % ranks != rank) {
            continue;
        }
        if (fs::is_directory(path)) {
            cistern::sys::sync_directory(path);
        } else {
            cistern::sys::File(path, cistern::sys::File::Mode::read).sync();
        }
    }
}

std::uint64_t tree_bytes(const fs::path& directory) {
    std::uint64_t bytes = 0;
    for (const auto& entry : fs::recursive_directory_iterator(directory)) {
        bytes += entry.is_regular_file() ? entry.file_size() : 0;
    }
    return bytes;
}

}  // namespace bench
