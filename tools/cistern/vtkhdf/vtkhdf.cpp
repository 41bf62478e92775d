/// \file
/// `cistern vtkhdf`: an index file for each grid and iteration, and for each grid a list of its
/// files with their times.
#include "json.hpp"
#include "terminal.hpp"
#include "vtkhdf/grids.hpp"

#include <cistern/error.hpp>

#include <nlohmann/json.hpp>

#include <fstream>
#include <iostream>

namespace cistern::program {
namespace {

namespace fs = std::filesystem;

/// Of a grid's name, the part that goes into file names, which end at 255 bytes.
constexpr std::size_t longest_name = 100;

void remark_on(const Grid& grid, const Vtkhdf& command, Remarks& remarks) {
    const std::string name = in_quotes(grid.name);
    if (grid.kind == Grid::Kind::structured && !command.paraview_5_11) {
        if (!grid.is_uniform()) {
            remarks.add(
                name +
                " is not uniform, which takes VTK 9.7; for an older ParaView, add --paraview-5.11");
        } else if (!grid.is_rectilinear() || std::ranges::min(grid.shape) == 1) {
            remarks.add(name +
                        " does not have the three axes z, y and x in that order, which ParaView "
                        "5.11 needs; for that version, add --paraview-5.11");
        }
    }
    if (grid.kind == Grid::Kind::particles && !grid.position.is_stored(grid.shape)) {
        remarks.add("the index files of " + name +
                    " hold its coordinates, as VTKHDF cannot apply positionOffset or unitSI");
    }
    if (grid.kind == Grid::Kind::amr && grid.parts.size() > 1 &&
        !grid.parts[0].position.columns[2].ramp) {
        remarks.add(name +
                    " has fewer than three axes, so VTK keeps the coarse cells under its patches");
    }
    for (const Quantity& quantity : grid.quantities) {
        if (!quantity.is_stored(grid.shape_of(quantity))) {
            remarks.add("the index files hold the values of " + in_quotes(quantity.name) +
                        ", as VTKHDF cannot apply scale_factor or add_offset");
        }
    }
}

/// Writes the files of one grid, or of one piece of it in a libSplash set, and their list.
class SeriesWriter {
public:
    SeriesWriter(const Vtkhdf& command, const Timeline& timeline, Remarks& remarks,
                 const Steps& steps, std::size_t part)
        : command_(command), timeline_(timeline), remarks_(remarks) {
        for (const auto& [step, pieces] : steps) {
            if (part < pieces.size()) {
                pieces_.emplace(step, &pieces[part]);
            }
        }
        choose_form();
    }

    void write(const std::string& stem) {
        const std::string extension = command_.paraview_5_11 ? ".hdf" : ".vtkhdf";
        Json files = Json::array();
        Progress progress("Writing");
        for (const std::uint64_t step : timeline_.steps) {
            progress.begin_step(files.size(), timeline_.steps.size());
            const fs::path file = (stem + '.').append(std::to_string(step)).append(extension);
            if (const auto piece = pieces_.find(step);
                piece == pieces_.end() || !write_piece(file, *piece->second)) {
                if (partitions_ == 0) {
                    continue;
                }
                // A viewer keeps showing the last file, so points that have gone need an empty one.
                ArrayWriter arrays(file, *pieces_.begin()->second->snapshot, computed_);
                add_unstructured(arrays, std::vector<Partition>(partitions_));
                arrays.save();
            }
            const Json time = timeline_.times.empty() ? Json(step) : Json(timeline_.times.at(step));
            files.push_back({{"name", file.filename().string()}, {"time", time}});
        }
        progress.clear();
        if (!files.empty()) {
            save_list(stem + extension + ".series", files);
        }
    }

private:
    /// A viewer takes the type of all files in a series from one of them. So all get the form that
    /// the most demanding one needs.
    void choose_form() {
        const Piece* largest = pieces_.begin()->second;
        bool is_structured = true;
        for (const auto& [step, piece] : pieces_) {
            const Grid& grid = piece->grid;
            is_structured = is_structured && grid.kind == Grid::Kind::structured;
            is_uniform_ = is_uniform_ && grid.is_uniform();
            is_rectilinear_ = is_rectilinear_ && grid.is_rectilinear();
            largest = count_cells(largest->grid) < count_cells(grid) ? piece : largest;
        }
        const bool is_old = command_.paraview_5_11;
        if (largest->grid.kind == Grid::Kind::amr ||
            (is_structured && (!is_old || (is_uniform_ && is_rectilinear_)))) {
            return;
        }
        partitions_ = std::max(command_.partitions, 1U);
        if (command_.partitions == 0) {
            // ParaView 5.11 takes longer for each partition that one of its ranks has to join.
            remarks_.attempt(largest->grid.name, [&] {
                partitions_ =
                    usual_partitions(largest->snapshot->open(), largest->grid, is_old ? 4 : 16);
            });
        }
    }

    void add_grid(ArrayWriter& arrays, const Grid& grid) {
        if (grid.kind == Grid::Kind::amr) {
            add_amr(arrays, grid);
        } else if (partitions_ > 0) {
            add_unstructured(arrays, partitioner_.divide(arrays, grid, partitions_));
        } else if (is_uniform_) {
            (command_.paraview_5_11 ? add_thick_image : add_image)(arrays, grid);
        } else {
            add_structured(arrays, grid, is_rectilinear_);
        }
    }

    /// Data that cannot be read costs its own file; a file that cannot be written is an error.
    [[nodiscard]] bool write_piece(const fs::path& file, const Piece& piece) {
        try {
            ArrayWriter arrays(file, *piece.snapshot, computed_);
            add_grid(arrays, piece.grid);
            arrays.save();
        } catch (const IoError&) {
            throw;
        } catch (const Error& error) {
            remarks_.lose(piece.snapshot->absolute(piece.grid.name), error.what());
            return false;
        }
        remark_on(piece.grid, command_, remarks_);
        return true;
    }

    /// ParaView's JSON list of a file series.
    static void save_list(const std::string& path, const Json& files) {
        std::ofstream out(path);
        out << dump({{"file-series-version", "1.0"}, {"files", files}}, 1) << '\n';
        out.close();
        if (!out) {
            sys::throw_errno("write", path);
        }
        std::cout << printable(path) << '\n';
    }

    const Vtkhdf& command_;
    const Timeline& timeline_;
    Remarks& remarks_;
    std::map<std::uint64_t, const Piece*> pieces_;
    bool is_uniform_ = true;
    bool is_rectilinear_ = true;
    std::size_t partitions_ = 0;  ///< Unless that is 0, the files are unstructured grids.
    Partitioner partitioner_;
    ComputedArrays computed_;
};

}  // namespace

Status run(const Vtkhdf& command) {
    const ViewInput input = find_view_input(command.paths);
    const fs::path directory =
        command.directory.empty() ? input.base.parent_path() : fs::path(command.directory);
    // JSON cannot hold bytes that are not UTF-8.
    const std::string base = directory / printable(input.base.filename().string());
    Remarks remarks;
    const Timeline timeline =
        read_timeline(input.snapshots, ViewFormat::vtkhdf, command.paths.front(), remarks);
    if (!command.directory.empty()) {
        fs::create_directories(directory);
    }
    FlatNames names;
    for (const auto& [name, steps] : timeline.grids) {
        std::size_t parts = 0;
        for (const auto& [step, pieces] : steps) {
            parts = std::max(parts, pieces.size());
        }
        for (std::size_t part = 0; part < parts; ++part) {
            SeriesWriter(command, timeline, remarks, steps, part)
                .write(base + '.' + names.take(name.substr(0, longest_name)));
        }
    }
    return std::max(timeline.status, remarks.print());
}

}  // namespace cistern::program
