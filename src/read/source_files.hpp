/// \file
/// The files from which virtual datasets take their elements.
#pragma once

#include "hdf5/elsewhere.hpp"
#include "read/source.hpp"

#include <map>

namespace cistern::reader {

/// Opens them as they are needed. They count against the same limit as the file that names them.
class SourceFiles : public std::enable_shared_from_this<SourceFiles> {
public:
    /// With a limit of its own.
    SourceFiles();
    /// `parent` is the key of the file that names them, which is the last to be closed for room.
    SourceFiles(std::shared_ptr<h5::HandleManager> handles, h5::HandleManager::Key parent);

    /// Runs `work` on the source dataset of one of `dataset`'s mappings.
    /// \throws FormatError, which names the source, if it is missing or sources form a cycle.
    void use(const Dataset& dataset, const h5::Mapping& mapping,
             const std::function<void(OpenFile::Current&)>& work);

private:
    [[nodiscard]] Source& file_of(const Dataset& dataset, const std::string& name);

    std::shared_ptr<h5::HandleManager> handles_;
    h5::HandleManager::Key parent_;
    /// By the path of the file that names them, and that name.
    std::map<std::pair<std::string, std::string>, std::unique_ptr<Source>> files_;
};

}  // namespace cistern::reader
