#include "support/python.hpp"

#include "support/support.hpp"

namespace test {
namespace {

void run_on_first_rank(const std::filesystem::path& path, const std::string& script,
                       const std::string& mode, const std::string& interpreter) {
    barrier();
    if (rank() == 0) {
        BOOST_CHECK_MESSAGE(run(python_command(path, script, mode, interpreter)) == 0,
                            "Python has failed on " << path);
    }
    barrier();
}

}  // namespace

std::string python_call(const std::string& function,
                        const std::map<std::string, std::int64_t>& numbers,
                        std::source_location caller) {
    // A compiler cache may have made the source's path relative, so only its end is of use.
    const std::string source = caller.file_name();
    std::string script = "call('" + source.substr(source.rfind("tests/")) + "', '" + function +
                         "', ranks=" + std::to_string(size());
    for (const auto& [name, number] : numbers) {
        script += ", " + name + "=" + std::to_string(number);
    }
    return script + ")";
}

std::vector<std::string> python_command(const std::filesystem::path& path,
                                        const std::string& script, const std::string& mode,
                                        const std::string& interpreter) {
    return {interpreter, "-B", CISTERN_RUN_SCRIPT, path, mode, script};
}

void run_python(const std::filesystem::path& path, const std::string& script,
                const std::string& interpreter) {
    run_on_first_rank(path, script, "", interpreter);
}

void check_with_h5py(const std::filesystem::path& file, const std::string& script,
                     const std::string& interpreter) {
    run_on_first_rank(file, script, "r", interpreter);
}

void edit_with_h5py(const std::filesystem::path& file, const std::string& script) {
    run_on_first_rank(file, script, "r+", python());
}

void create_with_h5py(const std::filesystem::path& file, const std::string& script) {
    run_on_first_rank(file, script, "w", python());
}

}  // namespace test
