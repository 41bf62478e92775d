/// \file
/// What `splashtools` does to a file. Every function is local, and throws if it fails.
#pragma once

#include <splash/DataCollector.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace splashtools {

/// The file itself for a name that ends in `.h5`; otherwise all files of that base.
[[nodiscard]] std::vector<std::string> find_files(const std::string& name, bool is_parallel);

/// Runs `h5check`.
void check(const std::string& file);

/// Shortens files. One object serves for all, so that it learns only once what is reused.
class Remover {
public:
    explicit Remover(bool is_parallel);

    /// Removes the iterations from `first` on.
    void remove_from(const std::string& file, std::int32_t first);

private:
    std::unique_ptr<splash::DataCollector> collector_;
};

/// A line for each dataset of the first iteration.
[[nodiscard]] std::string list(const std::string& file, bool is_parallel);

}  // namespace splashtools
