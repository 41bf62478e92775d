/// \file
/// `cistern recover`.
#include "commands.hpp"
#include "input.hpp"
#include "terminal.hpp"
#include "write/series/catalog.hpp"

#include <cistern/error.hpp>

#include <iostream>

namespace cistern::program {

Status run(const Recover& command) {
    Status status = Status::success;
    for (const std::string& path : command.paths) {
        for (const Run& input : find_all(path).runs) {
            const std::string name = in_quotes(input.name().native());
            try {
                // Only a name that ends in `.h5` is ever written in place.
                if (input.is_file() && !input.series()) {
                    throw UsageError(name + " can be recovered only under a name that ends in .h5");
                }
                const bool was_interrupted = series::Catalog(input.name()).recover(command.force);
                std::cout << name
                          << (was_interrupted ? ": restored to its last commit\n"
                                              : ": nothing to recover\n");
            } catch (const Error& error) {
                warn(error.what());
                status = Status::failure;
            }
        }
    }
    return status;
}

}  // namespace cistern::program
