/// \file
/// `cistern xdmf`: a temporal collection for each mesh and each species.
#include "terminal.hpp"
#include "xdmf/grid_writer.hpp"

#include <cistern/error.hpp>

#include <iostream>
#include <map>

namespace cistern::program {
namespace {

/// For each grid and step, the XML of its pieces.
using Nodes = std::map<std::string, std::map<std::uint64_t, std::vector<Node>>>;

/// Writes every piece below `drafts`. Those that XDMF cannot describe are left out.
Nodes draft_pieces(Document& document, Node drafts, const Timeline& timeline, Remarks& remarks) {
    Nodes nodes;
    for (const auto& [name, steps] : timeline.grids) {
        for (const auto& [step, pieces] : steps) {
            for (const Piece& piece : pieces) {
                try {
                    write_grid(document, drafts, piece);
                    nodes[name][step].push_back(drafts.last_child());
                } catch (const MismatchError& error) {
                    remarks.leave_out(name, error.what());
                } catch (const IoError&) {
                    throw;
                } catch (const UsageError&) {
                    throw;
                } catch (const Error& error) {
                    remarks.lose(name, error.what());
                }
                if (!is_placed_alike(piece.grid)) {
                    remarks.add(in_quotes(name) +
                                " has too many coordinates to list, so VisIt will swap the origins "
                                "and spacings of its X and Z");
                }
            }
        }
    }
    return nodes;
}

/// ParaView numbers the times in the order in which it first meets them, and does not sort them.
bool meets_steps_in_order(const Nodes& nodes) {
    std::set<std::uint64_t> met;
    for (const auto& [name, steps] : nodes) {
        for (const auto& [step, pieces] : steps) {
            if (met.insert(step).second && step != *met.rbegin()) {
                return false;
            }
        }
    }
    return true;
}

Node move_pieces(Node parent, const std::string& name, const std::vector<Node>& pieces) {
    Node home = pieces.size() == 1 ? parent : add_collection(parent, name, "Spatial");
    for (const Node piece : pieces) {
        home.append_move(piece);
    }
    return parent.last_child();
}

/// A grid is simply absent from the steps that lack it, since VisIt fails on an empty collection.
/// If that would mix up ParaView's times, all grids share one series, with a collection per step.
void arrange(Node domain, const Nodes& nodes, const std::map<std::uint64_t, double>& times) {
    const auto set_time = [&](Node node, std::uint64_t step) {
        add_time(node, times.empty() ? std::to_string(step) : exact_text(times.at(step)));
    };
    std::map<std::uint64_t, Node> shared;
    if (!meets_steps_in_order(nodes)) {
        for (const auto& [name, steps] : nodes) {
            for (const auto& [step, pieces] : steps) {
                shared.try_emplace(step);
            }
        }
        const Node series = add_collection(domain, "all", "Temporal");
        for (auto& [step, collection] : shared) {
            collection = add_collection(series, "all", "Spatial");
            set_time(collection, step);
        }
    }
    for (const auto& [name, steps] : nodes) {
        const Node series = shared.empty() ? add_collection(domain, name, "Temporal") : Node();
        for (const auto& [step, pieces] : steps) {
            set_time(move_pieces(shared.empty() ? series : shared.at(step), name, pieces), step);
        }
    }
}

Status write_xdmf(const std::vector<Snapshot>& snapshots, const std::filesystem::path& output,
                  const Xdmf& command) {
    Remarks remarks;
    const Timeline timeline =
        read_timeline(snapshots, ViewFormat::xdmf, command.paths.front(), remarks);
    Document document(output, command.full_paths);
    const Node drafts = document.domain().append_child("Drafts");
    const Nodes nodes = draft_pieces(document, drafts, timeline, remarks);
    const Status status = std::max(timeline.status, remarks.print());
    if (nodes.empty()) {
        throw UsageError(in_quotes(command.paths.front()) + " has no cells that XDMF can describe");
    }
    arrange(document.domain(), nodes, timeline.times);
    document.domain().remove_child(drafts);
    for (const auto& [name, steps] : nodes) {
        if (command.verbose) {
            std::cout << printable(name) << ": " << counted(steps.size(), "step") << '\n';
        }
    }
    document.save();
    return status;
}

}  // namespace

Status run(const Xdmf& command) {
    const ViewInput input = find_view_input(command.paths);
    const std::filesystem::path output =
        command.output.empty() ? input.base.string() + ".xmf" : command.output;
    require_extension(output, {".xmf", ".xdmf"});
    return (command.splash ? write_splash_xdmf : write_xdmf)(input.snapshots, output, command);
}

}  // namespace cistern::program
