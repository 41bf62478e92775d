// The floor: each rank writes its arrays as they are into a file of its own, with no metadata
// and no compression.

#include "base/sys/file.hpp"
#include "method.hpp"

namespace bench {
namespace {

using cistern::sys::File;

class Raw final : public Method {
public:
    [[nodiscard]] bool supports(const Workload& /*workload*/, Phase phase) const override {
        return phase != Phase::restart;
    }

    void write(Job& job) override {
        File file(path(job), File::Mode::create_new);
        std::uint64_t offset = 0;
        for (const std::span<const float> array : job.arrays) {
            file.write(offset, std::as_bytes(array));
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
    static std::filesystem::path path(const Job& job) {
        return job.directory / std::to_string(job.rank);
    }
};

}  // namespace

std::unique_ptr<Method> make_raw() { return std::make_unique<Raw>(); }

}  // namespace bench
