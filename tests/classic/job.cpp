/// \file
/// The job that safety.py directs. Its arguments are `serial` or `parallel`, the name to open, and
/// steps such as `write 3 rho 7`, each one argument. It keeps one file open at a time.

#include <splash/splash.h>

#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <memory>

namespace {

using splash::DataCollector;
using splash::Dimensions;

struct Step {
    explicit Step(const std::string& text) {
        std::istringstream(text) >> verb >> id >> name >> value >> count;
    }

    std::string verb;
    int id = 0;
    std::string name;
    int value = 0;
    hsize_t count = 1000;  ///< Of values on each rank.
};

class Job {
public:
    Job(bool is_parallel, std::string name) : name_(std::move(name)) {
        if (!is_parallel) {
            out_ = new splash::SerialDataCollector(1);
            return;
        }
        MPI_Init(nullptr, nullptr);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
        out_ = parallel_ = new splash::ParallelDataCollector(
            MPI_COMM_WORLD, MPI_INFO_NULL, {static_cast<hsize_t>(ranks_), 1, 1}, 1);
    }

    void take(const Step& step) {
        const splash::ColTypeInt type;
        const std::vector<int> values(step.count, step.value);
        const Dimensions size(step.count, 1, 1);
        const Dimensions offset(step.count * static_cast<hsize_t>(rank_), 0, 0);
        const char* const name = step.name.c_str();
        const int id = step.id;
        const std::map<std::string, std::function<void()>> verbs{
            {"create", [&] { open(DataCollector::FAT_CREATE); }},
            {"update", [&] { open(DataCollector::FAT_WRITE); }},
            {"view", [&] { open(DataCollector::FAT_READ); }},
            {"show", [&] { show_latest(step); }},
            {"close", [&] { out_->close(); }},
            {"write", [&] { out_->write(id, type, 1, size, name, values.data()); }},
            {"append", [&] { out_->append(id, type, step.count, name, values.data()); }},
            {"reserve", [&] { parallel_->reserve(id, size, nullptr, nullptr, 1, type, name); }},
            {"fill", [&] { parallel_->append(id, size, 1, offset, name, values.data()); }},
            {"mark", [&] { out_->writeAttribute(id, type, name, "mark", &step.value); }},
            {"refer", [&] { out_->createReference(id, name, id, "reference"); }},
            {"remove", [&] { step.name.empty() ? out_->remove(id) : out_->remove(id, name); }},
            {"fork", fork_child_that_exits},
            {"end-hdf5", H5close},
            {"wait", wait_for_a_line}};
        verbs.at(step.verb)();
    }

private:
    void open(DataCollector::FileAccType mode) {
        DataCollector::FileCreationAttr attr;
        attr.fileAccType = mode;
        out_->open(name_.c_str(), attr);
    }

    /// Prints the highest iteration, and the first value of its dataset.
    void show_latest(const Step& step) {
        std::vector<int> values(step.count * static_cast<hsize_t>(ranks_));
        Dimensions size;
        const int id = out_->getMaxID();
        out_->read(id, step.name.c_str(), size, values.data());
        if (rank_ == 0) {
            std::cout << id << ' ' << values.front() << '\n';
        }
    }

    static void fork_child_that_exits() {
        if (fork() == 0) {
            std::exit(0);  // NOLINT(concurrency-mt-unsafe)
        }
        wait(nullptr);
    }

    static void wait_for_a_line() {
        std::cout << "waiting\n" << std::flush;
        std::cin.get();
    }

    std::string name_;
    int rank_ = 0;
    int ranks_ = 1;
    /// Never destroyed, as in programs that leave closing to the library.
    DataCollector* out_ = nullptr;
    splash::ParallelDataCollector* parallel_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const bool is_parallel = arguments[0] == "parallel";
    int status = 0;
    try {
        static Job job(is_parallel, arguments[1]);
        for (std::size_t index = 2; index < arguments.size(); ++index) {
            job.take(Step(arguments[index]));
        }
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        status = 1;
    }
    if (is_parallel) {
        MPI_Finalize();
    }
    return status;
}
