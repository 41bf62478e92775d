/// \file
/// `cistern seal` and `cistern salvage`.
#include "commands.hpp"
#include "input.hpp"
#include "read/series/subfiles.hpp"
#include "terminal.hpp"
#include "write/series/first_seal.hpp"

#include <cistern/error.hpp>
#include <cistern/repack.hpp>

#include <iostream>

namespace cistern::program {
namespace {

/// Returns its status, which is negative for damage.
Status seal_and_report(const std::filesystem::path& file, bool force) {
    try {
        const bool was_unsealed = series::seal_file(file, force);
        std::cout << in_quotes(file.native())
                  << (was_unsealed ? ": sealed\n" : ": sealed already\n");
        return Status::success;
    } catch (const Error& error) {
        const bool is_damage = error.code() == ErrorCode::format;
        warn("cannot seal " + in_quotes(file.native()) + ": " + error.what());
        return is_damage ? Status::negative : Status::failure;
    }
}

}  // namespace

Status run(const Seal& command) {
    Status status = Status::success;
    for (const Snapshot& snapshot : find_files(command.paths, command.iteration)) {
        status = std::max(status, seal_and_report(snapshot.file, command.force));
        for (const std::filesystem::path& subfile : series::own_subfiles(snapshot.file)) {
            status = std::max(status, seal_and_report(subfile, command.force));
        }
    }
    return status;
}

Status run(const Salvage& command) {
    if (std::filesystem::exists(command.output)) {
        throw UsageError(in_quotes(command.output) + " exists already");
    }
    std::vector<std::string> losses;
    RepackOptions options{Compression::parse(command.compression)};
    options.self_contained = true;
    options.salvage = [&](const std::string& path, const std::string& reason) {
        losses.push_back(path + ": " + reason);
    };
    repack(MPI_COMM_NULL, command.path, command.output, options);
    for (const std::string& loss : losses) {
        std::cout << "left out: " << printable(loss) << '\n';
    }
    std::cout << in_quotes(command.output) << " has "
              << (losses.empty() ? "everything\n" : "all the rest\n");
    return losses.empty() ? Status::success : Status::negative;
}

}  // namespace cistern::program
