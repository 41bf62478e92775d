#include "actions.hpp"

#include <splash/splash.h>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <memory>
#include <system_error>

namespace splashtools {
namespace {

using splash::DataCollector;
using splash::Dimensions;

std::unique_ptr<DataCollector> make_collector(bool is_parallel) {
    if (is_parallel) {
        return std::make_unique<splash::ParallelDataCollector>(MPI_COMM_SELF, MPI_INFO_NULL,
                                                               Dimensions(), 1);
    }
    return std::make_unique<splash::SerialDataCollector>(1);
}

void open(DataCollector& collector, const std::string& name, DataCollector::FileAccType mode) {
    DataCollector::FileCreationAttr attr;
    attr.fileAccType = mode;
    collector.open(name.c_str(), attr);
}

std::unique_ptr<DataCollector> open(const std::string& name, bool is_parallel,
                                    DataCollector::FileAccType mode) {
    std::unique_ptr<DataCollector> collector = make_collector(is_parallel);
    open(*collector, name, mode);
    return collector;
}

std::vector<std::int32_t> iterations(DataCollector& collector) {
    std::size_t count = 0;
    collector.getEntryIDs(nullptr, &count);
    std::vector<std::int32_t> ids(count);
    collector.getEntryIDs(ids.data(), nullptr);
    return ids;
}

/// A collector would take a missing file for one without iterations, or create it.
void expect_file(const std::string& file) {
    if (!std::filesystem::exists(file)) {
        throw std::runtime_error("there is no such file");
    }
}

std::vector<std::string> files_of_series(const std::string& base) {
    std::vector<std::string> files;
    for (const std::int32_t id : iterations(*open(base, true, DataCollector::FAT_READ))) {
        files.push_back(base + '_' + std::to_string(id) + ".h5");
    }
    if (files.empty()) {
        throw std::runtime_error("there is no file " + base + "_<iteration>.h5");
    }
    return files;
}

std::vector<std::string> files_of_set(const std::string& base) {
    constexpr hsize_t most_files = 1U << 24U;
    Dimensions size;
    open(base, false, DataCollector::FAT_READ_MERGED)->getMPISize(size);
    if (size.getScalarSize() > most_files) {
        throw std::runtime_error("the header's MPI size " + size.toString() +
                                 " exceeds 2^24 files");
    }
    std::vector<std::string> files;
    files.reserve(size.getScalarSize());
    for (hsize_t index = 0; index < size.getScalarSize(); ++index) {
        files.push_back(base + '_' + std::to_string(index % size[0]) + '_' +
                        std::to_string(index / size[0] % size[1]) + '_' +
                        std::to_string(index / size[0] / size[1]) + ".h5");
    }
    return files;
}

}  // namespace

std::vector<std::string> find_files(const std::string& name, bool is_parallel) {
    if (name.ends_with(".h5")) {
        return {name};
    }
    return is_parallel ? files_of_series(name) : files_of_set(name);
}

void check(const std::string& file) {
    std::string program = "h5check";
    std::string argument = file.starts_with('-') ? "./" + file : file;
    const std::array<char*, 3> arguments{program.data(), argument.data(), nullptr};
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, program.c_str(), nullptr, nullptr, arguments.data(), environ);
    if (error != 0) {
        throw std::system_error(error, std::generic_category(), "cannot run h5check");
    }
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0) {
        throw std::runtime_error("h5check finds it damaged");
    }
}

Remover::Remover(bool is_parallel) : collector_(make_collector(is_parallel)) {}

void Remover::remove_from(const std::string& file, std::int32_t first) {
    expect_file(file);
    open(*collector_, file, DataCollector::FAT_WRITE);
    try {
        std::vector<std::int32_t> ids = iterations(*collector_);
        std::ranges::sort(ids, std::greater());  // An iteration goes before those that it reuses.
        for (const std::int32_t id : ids) {
            if (id >= first) {
                collector_->remove(id);
            }
        }
    } catch (const splash::DCException&) {
        collector_->close();
        throw;
    }
    collector_->close();
}

std::string list(const std::string& file, bool is_parallel) {
    expect_file(file);
    const auto collector = open(file, is_parallel, DataCollector::FAT_READ);
    const std::vector<std::int32_t> ids = iterations(*collector);
    if (ids.empty()) {
        return "no IDs\n";
    }
    std::size_t count = 0;
    collector->getEntriesForID(ids.front(), nullptr, &count);
    std::vector<DataCollector::DCEntry> entries(count);
    collector->getEntriesForID(ids.front(), entries.data(), nullptr);
    for (const DataCollector::DCEntry& entry : entries) {
        delete entry.colType;  // For a reference, it is not the type that goes with the size.
    }

    if (ids.size() > 1) {
        std::cerr << file + ": only the first of " + std::to_string(ids.size()) +
                         " iterations is listed; `cistern ls` lists all\n";
    }
    std::string lines;
    for (const DataCollector::DCEntry& entry : entries) {
        Dimensions size;
        const std::unique_ptr<splash::CollectionType> type(
            collector->readMeta(ids.front(), entry.name.c_str(), {}, {}, size));
        lines += entry.name + " (" + type->toString() + ") " + size.toString() + '\n';
    }
    return lines;
}

}  // namespace splashtools
