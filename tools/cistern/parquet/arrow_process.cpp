#include "parquet/arrow_process.hpp"

#include "terminal.hpp"

#include <cistern/error.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <memory>
#include <utility>

namespace cistern::program {
namespace {

namespace fs = std::filesystem;

struct CloseStream {
    void operator()(std::FILE* stream) const noexcept { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, CloseStream>;

fs::path program_path() {
    return fs::read_symlink("/proc/self/exe").replace_filename("cistern-parquet");
}

void check(bool succeeded, int error = errno) {
    if (!succeeded) {
        throw std::system_error(error, std::generic_category(), "cannot start cistern-parquet");
    }
}

/// The other program, with a pipe in place of one standard stream.
class Process {
public:
    Process(std::vector<std::string> arguments, int piped) : messages_(std::tmpfile()) {
        std::array<int, 2> ends{};
        const bool is_ready = messages_ && pipe2(ends.data(), O_CLOEXEC) == 0;
        check(is_ready);
        Stream theirs(fdopen(ends[0], "r"));
        pipe_.reset(fdopen(ends[1], "w"));
        check(theirs && pipe_);
        if (piped == STDOUT_FILENO) {
            std::swap(theirs, pipe_);
        }
        std::string path = program_path();
        std::vector<char*> words{path.data()};
        for (std::string& argument : arguments) {
            words.push_back(argument.data());
        }
        words.push_back(nullptr);
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, fileno(theirs.get()), piped);
        posix_spawn_file_actions_adddup2(&actions, fileno(messages_.get()), STDERR_FILENO);
        const int error = posix_spawn(&id_, path.c_str(), &actions, nullptr, words.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        check(error == 0, error);
    }
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() { wait(); }

    /// \throws IoError, which starts with `task`.
    void run(const std::string& task, const std::function<void(Channel&)>& work) {
        bool is_complete = true;
        try {
            Channel channel(pipe_.get());
            work(channel);
        } catch (const ChannelClosed&) {
            is_complete = false;
        }
        if (!wait() || !is_complete) {
            throw IoError(task + ": " + first_message());
        }
    }

private:
    /// Closing the pipe ends the program. Returns whether it has succeeded.
    bool wait() noexcept {
        pipe_.reset();
        int status = 0;
        return id_ != 0 && waitpid(std::exchange(id_, 0), &status, 0) > 0 && status == 0;
    }

    [[nodiscard]] std::string first_message() const {
        std::array<char, 1024> line{};
        if (std::fseek(messages_.get(), 0, SEEK_SET) != 0 ||
            std::fgets(line.data(), line.size(), messages_.get()) == nullptr) {
            return "cistern-parquet has ended too soon";
        }
        const std::string text = line.data();
        return text.substr(0, text.find('\n'));
    }

    Stream messages_;
    Stream pipe_;
    pid_t id_ = 0;
};

}  // namespace

void require_parquet() {
    if (!fs::exists(program_path())) {
        throw UsageError(
            "this build has no Parquet support; install Apache Arrow (`micromamba create -p DIR "
            "-c conda-forge libparquet`) and build with -DCISTERN_PARQUET_ROOT=DIR");
    }
}

void write_parquet(const std::string& file, const std::function<void(Channel&)>& work) {
    const fs::path draft = fs::path(file).replace_filename(".cistern-" + std::to_string(getpid()));
    std::signal(SIGPIPE, SIG_IGN);
    try {
        Process({"write", draft}, STDIN_FILENO).run("cannot write " + in_quotes(file), work);
        fs::rename(draft, file);
    } catch (...) {
        unlink(draft.c_str());
        throw;
    }
}

void read_parquet(const std::string& file, const std::vector<std::string>& columns,
                  const std::function<void(Channel&)>& work) {
    std::vector<std::string> arguments{"read", file};
    arguments.insert(arguments.end(), columns.begin(), columns.end());
    Process(arguments, STDOUT_FILENO).run("cannot read " + in_quotes(file), work);
}

}  // namespace cistern::program
