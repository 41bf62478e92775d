/// \file
/// `cistern check`.
#include "commands.hpp"
#include "input.hpp"
#include "pieces.hpp"
#include "reports.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

#include <unistd.h>

namespace cistern::program {
namespace {

class Checker {
public:
    CheckReport check(const std::vector<std::filesystem::path>& files) && {
        for (const std::filesystem::path& file : files) {
            file_ = file;
            attempt("", [&] { check_file(files.size()); });
            ++report_.files;
        }
        progress_.clear();
        return std::move(report_);
    }

private:
    /// Notes a failure of `work`, so that one damaged object does not hide the next.
    void attempt(const std::string& object, const std::function<void()>& work) {
        try {
            work();
        } catch (const MissingFilterError& error) {
            report_.unreadable.push_back({file_, object, error.what()});
        } catch (const Error& error) {
            // Being locked out, or a running job's retention, says nothing about the data.
            const bool may_read = access(file_.c_str(), R_OK) == 0;
            (may_read ? report_.damaged : report_.unreadable)
                .push_back({file_, object, error.what()});
        }
    }

    void check_file(std::size_t file_count) {
        const Reader reader = Reader::open_file(file_);
        std::vector<std::string> groups = reader.groups();
        groups.emplace_back();
        for (const std::string& name : groups) {
            attempt('/' + name, [&] { static_cast<void>(read_attributes(reader, name)); });
        }
        const std::vector<std::string> names = reader.datasets();
        for (std::size_t i = 0; i < names.size(); ++i) {
            progress_.begin_step(report_.files * names.size() + i, file_count * names.size());
            attempt('/' + names[i], [&] { check_dataset(reader, names[i]); });
        }
    }

    void check_dataset(const Reader& reader, const std::string& name) {
        static_cast<void>(read_attributes(reader, name));
        const DatasetInfo info = reader.info(name);
        std::optional<BoxReader> boxes;
        if (const std::optional<Type> type = memory_type(info.type)) {
            boxes.emplace(reader, name, info.shape, *type);
        } else if (info.type.kind() != Type::Kind::variable_string) {
            report_.skipped.push_back({file_, '/' + name, "of type " + info.type.name()});
            return;
        }
        for_each_piece(info, coverage_of(reader, name, info), [&](const Box& piece, double done) {
            if (boxes) {
                boxes->read(piece);
            } else {
                static_cast<void>(reader.read<std::string>(name, piece));
            }
            progress_.show(done);
        });
        ++report_.datasets;
        report_.with_checksum += has_checksum(info) ? 1 : 0;
        report_.stored_bytes += info.stored_bytes;
    }

    CheckReport report_;
    Progress progress_{"Checking"};
    std::filesystem::path file_;
};

}  // namespace

Status run(const Check& command) {
    const CheckReport report = Checker().check(find_files(command.paths, command.iteration));
    print(report, command.json);
    if (!report.damaged.empty()) {
        return Status::negative;
    }
    return report.unreadable.empty() ? Status::success : Status::failure;
}

}  // namespace cistern::program
