// The floor: each rank writes its arrays as they are into a file of its own, with no metadata
// and no compression. It reserves the space first, which makes the writes faster.

#include "base/sys/file.hpp"
#include "method.hpp"

#include <algorithm>

namespace bench {
namespace {

using cistern::sys::File;

class Raw : public Method {
public:
    [[nodiscard]] bool supports(const Workload& /*workload*/, Phase phase) const override {
        return phase != Phase::restart;
    }

    void write(Job& job) override {
        File file(path(job), File::Mode::create_new);
        std::uint64_t bytes = 0;
        for (const std::span<const float> array : job.arrays) {
            bytes += array.size_bytes();
        }
        file.allocate(0, bytes);
        std::uint64_t offset = 0;
        for (const std::span<const float> array : job.arrays) {
            write_array(file, offset, std::as_bytes(array));
            offset += array.size_bytes();
        }
        file.close();
    }

    void read(Job& job) override {
        const File file(path(job), File::Mode::read);
        std::uint64_t offset = 0;
        for (const std::span<float> array : job.arrays) {
            file.read(offset, std::as_writable_bytes(array));
            offset += array.size_bytes();
        }
    }

private:
    virtual void write_array(const File& file, std::uint64_t offset,
                             std::span<const std::byte> bytes) {
        file.write(offset, bytes);
    }

    static std::filesystem::path path(const Job& job) {
        return job.file("." + std::to_string(job.rank));
    }
};

/// The floor for the time to the disk, which works while the rest is still being copied.
class RawEarly final : public Raw {
public:
    [[nodiscard]] bool supports(const Workload& /*workload*/, Phase phase) const override {
        return phase == Phase::sync;
    }

private:
    void write_array(const File& file, std::uint64_t offset,
                     std::span<const std::byte> bytes) override {
        constexpr std::size_t step_bytes = 16 << 20;
        for (std::size_t done = 0; done < bytes.size(); done += step_bytes) {
            const auto part = bytes.subspan(done, std::min(step_bytes, bytes.size() - done));
            file.write(offset + done, part);
            if (const std::uint64_t end = offset + done + part.size();
                end - started_ >= step_bytes) {
                file.start_writeback({started_, end - started_});
                started_ = end;
            }
        }
    }

    std::uint64_t started_ = 0;
};

}  // namespace

std::unique_ptr<Method> make_raw() { return std::make_unique<Raw>(); }
std::unique_ptr<Method> make_raw_early() { return std::make_unique<RawEarly>(); }

}  // namespace bench
