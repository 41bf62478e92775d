#include "input.hpp"

#include "read/history.hpp"
#include "read/series/pattern.hpp"
#include "read/series/subfiles.hpp"
#include "read/series/temporary.hpp"
#include "terminal.hpp"

#include <cistern/error.hpp>

#include <map>
#include <ranges>
#include <set>

namespace cistern::program {
namespace {

Checking checking = Checking::on;

namespace fs = std::filesystem;

constexpr std::string_view digits = "0123456789";

bool has_iteration_mark(const std::string& name) {
    for (auto mark = name.find('%'); mark != std::string::npos; mark = name.find('%', mark + 1)) {
        const auto letter = name.find_first_not_of(digits, mark + 1);
        if (letter != std::string::npos && name[letter] == 'T') {
            return true;
        }
    }
    return false;
}

/// `sim_%T.h5` for `sim_100.h5`; empty for a name that does not end in a number.
std::string pattern_of(const fs::path& file) {
    const std::string stem = file.stem();
    const std::string prefix = stem.substr(0, stem.find_last_not_of(digits) + 1);
    return prefix == stem || has_iteration_mark(stem) ? "" : prefix + "%T.h5";
}

/// The name that a file should have, which for a backup is another.
fs::path proper_name(const fs::path& file) {
    const std::string name = file.filename();
    return fs::path(file).replace_filename(series::proper_name(name));
}

/// Tells a series from files that are merely numbered: some file holds just the iteration of its
/// name. A damaged or an empty file says nothing, and if all are so, their names decide.
bool is_series(const Run& run) {
    const std::vector<std::uint64_t> ids = run.iterations();
    bool has_other_files = ids.empty();
    for (const std::uint64_t id : std::views::reverse(ids)) {
        try {
            const fs::path file = run.at(id).file;
            if (Run::of_file(proper_name(file)).iterations() == std::vector{id}) {
                return true;
            }
            has_other_files = has_other_files || !Reader::open_file(file).datasets().empty();
        } catch (const Error&) {
            continue;  // The command meets this file later, and reports it.
        }
    }
    return !has_other_files;
}

void add_runs(const fs::path& directory, const std::string& pattern,
              const std::set<fs::path>& files, std::vector<Run>& runs) {
    if (!pattern.empty()) {
        if (const Run run = Run::of_series(directory / pattern); is_series(run)) {
            runs.push_back(run);
            return;
        }
    }
    std::ranges::transform(files, std::back_inserter(runs), Run::of_file);
}

/// The file for which a hidden file or a subfile, `<target>.<token>.<number>.sub`, was made. For
/// the lock of a whole series, one of its files. Empty for a file that is neither.
fs::path target_of(const fs::path& file) {
    const std::string name = file.filename();
    if (file.extension() == ".sub") {
        return file.stem().stem().stem();
    }
    if (!name.starts_with('.')) {
        return {};
    }
    std::string target =
        (series::is_temporary(name) ? file.stem() : file).stem().native().substr(1);
    if (constexpr std::string_view any = "%T.h5"; target.ends_with(any)) {
        target.replace(target.size() - any.size(), any.size(), "0.h5");
    }
    return target;
}

Found look_in(const fs::path& directory) {
    std::map<std::string, std::set<fs::path>> by_pattern;
    std::set<std::string> interrupted;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
        const fs::path file = proper_name(entry.path());
        const fs::path target = target_of(entry.path());
        if (target.extension() == ".h5" && !has_iteration_mark(target)) {
            interrupted.insert(pattern_of(target).empty() ? target.string() : pattern_of(target));
        }
        if (file.filename().native().starts_with('.')) {
            continue;
        }
        if (file.extension() == ".h5" && entry.is_regular_file()) {
            by_pattern[pattern_of(file)].insert(file);
        } else if (file.extension() == ".hdf5" && entry.is_regular_file()) {
            by_pattern[""].insert(file);
        } else if ((file.extension() == ".h5" || file.extension() == ".hdf5") &&
                   !entry.is_directory()) {
            warn("left out " + in_quotes(file.string()) + ": it leads to no regular file");
        }
    }
    Found found;
    for (const auto& [pattern, files] : by_pattern) {
        add_runs(directory, pattern, files, found.runs);
    }
    for (const std::string& name : interrupted) {
        std::ranges::move(Series::open(directory / name).leftovers(),
                          std::back_inserter(found.leftovers));
    }
    return found;
}

Found with_leftovers(const Run& run) {
    Found found;
    if (run.is_file() || !run.iterations().empty()) {
        found.runs.push_back(run);
    }
    if (run.series()) {
        found.leftovers = run.series()->leftovers();
    }
    return found;
}

bool is_empty(const Found& found) { return found.runs.empty() && found.leftovers.empty(); }

/// The files of a run that hold `iteration`, or all of them.
std::vector<Snapshot> files_of(const Run& run, Iteration iteration) {
    // A file that does not open may hold the iteration, so the command gets to report it.
    if (run.is_file() && (!iteration || !failure_to_open({run.name()}).empty())) {
        return {{run.name()}};
    }
    std::vector<Snapshot> files;
    for (const std::uint64_t id : run.iterations()) {
        if (id == iteration.value_or(id)) {
            files.push_back(run.at(id));
        }
    }
    return files;
}

}  // namespace

std::string failure_to_open(const Snapshot& snapshot) {
    try {
        series::check_subfiles_exist(snapshot.file,
                                     series::subfiles_of(snapshot.file, snapshot.open()));
        return {};
    } catch (const Error& error) {
        return error.what();
    }
}

Status for_each_readable(const std::vector<Snapshot>& snapshots,
                         const std::function<void(std::size_t)>& work) {
    std::size_t skipped = 0;
    for (std::size_t i = 0; i < snapshots.size(); ++i) {
        try {
            work(i);
        } catch (const Error& error) {
            if (++skipped == snapshots.size()) {
                throw;
            }
            const Iteration id = snapshots[i].iteration;
            warn("skipped " + (id ? "iteration " + std::to_string(*id) : "a file") + ": " +
                 error.what());
        }
    }
    return skipped == 0 ? Status::success : Status::negative;
}

void stop_checking_seals() noexcept { checking = Checking::off; }

Reader Snapshot::open() const {
    return iteration ? series->read(*iteration) : Reader::open_file(file, 0, checking);
}

std::string Snapshot::absolute(std::string_view name) const {
    const std::string root = iteration ? "/data/" + std::to_string(*iteration) + '/' : "/";
    return root + std::string(name);
}

Run Run::of_file(const fs::path& file) {
    if (file.extension() != ".h5" || has_iteration_mark(file)) {
        return {file, true, std::nullopt};
    }
    return {file, true, Series::open(file, 0, checking)};
}

Run Run::of_series(const fs::path& name) { return {name, false, Series::open(name, 0, checking)}; }

std::vector<std::uint64_t> Run::iterations() const {
    return series_ ? series_->iterations() : std::vector<std::uint64_t>{};
}

std::vector<Snapshot> Run::snapshots() const {
    std::vector<Snapshot> all;
    for (const std::uint64_t id : iterations()) {
        all.push_back(at(id));
    }
    if (all.empty() && !is_file_) {
        throw NotFoundError(in_quotes(name_.string()) + " has no committed iteration");
    }
    if (all.size() > 1) {
        warn_of_two_runs();
    }
    return all.empty() ? std::vector<Snapshot>{{name_}} : all;
}

void Run::warn_of_two_runs() const {
    if (series_) {
        series_->warn_of_two_runs();
    }
}

Snapshot Run::select(Iteration iteration) const {
    const std::vector<std::uint64_t> ids = iterations();
    if (!iteration) {
        return ids.size() <= 1 ? snapshots().back() : newest(failure_to_open);
    }
    const std::uint64_t id = *iteration;
    if (!std::ranges::binary_search(ids, id)) {
        throw NotFoundError(in_quotes(name_.string()) + " has no iteration " + std::to_string(id) +
                            (ids.empty() ? "" : "; the newest is " + std::to_string(ids.back())));
    }
    return at(id);
}

Snapshot Run::newest(const std::function<std::string(const Snapshot&)>& fault_of) const {
    const std::vector<std::uint64_t> ids = iterations();
    for (const std::uint64_t id : std::views::reverse(ids)) {
        Snapshot snapshot = at(id);
        const std::string fault = fault_of(snapshot);
        if (fault.empty()) {
            return snapshot;
        }
        warn("skipped iteration " + std::to_string(id) + ": " + fault);
    }
    throw FormatError("no iteration of " + in_quotes(name_.string()) + " can be read");
}

Found look_at(const fs::path& path) {
    const fs::file_status status = fs::status(path);
    if (fs::is_regular_file(status) || series::is_only_backed_up(path)) {
        return with_leftovers(Run::of_file(path));
    }
    if (fs::exists(status) && !fs::is_directory(status)) {
        throw UsageError(in_quotes(path.string()) + " is not a regular file or a directory");
    }
    // A base comes before a directory of the same name, which may lie beside its files.
    Found found;
    if (const fs::path last = path.filename(); !last.empty() && last != "." && last != "..") {
        found = with_leftovers(Run::of_series(path));
    }
    return is_empty(found) && fs::is_directory(status) ? look_in(path) : found;
}

Found find_all(const fs::path& path) {
    Found found = look_at(path);
    if (is_empty(found)) {
        throw NotFoundError((fs::is_directory(path) ? "no HDF5 files in " : "no file or series ") +
                            in_quotes(path.string()));
    }
    return found;
}

Run find_run(const fs::path& path) {
    std::vector<Run> runs = find_all(path).runs;
    if (runs.size() > 1) {  // A directory stands for its series, and not for that one's histories.
        const auto is_history = [](const Run& run) {
            return run.is_file() && reader::is_history(run.name());
        };
        if (!std::ranges::all_of(runs, is_history)) {
            std::erase_if(runs, is_history);
        }
    }
    if (runs.empty()) {
        throw NotFoundError(in_quotes(path.string()) + " has no committed iteration");
    }
    if (runs.size() > 1) {
        throw UsageError(in_quotes(path.string()) + " holds " + std::to_string(runs.size()) +
                         " series or files; name one, such as " +
                         in_quotes(runs[0].name().string()) + " or " +
                         in_quotes(runs[1].name().string()));
    }
    return runs.front();
}

std::vector<Snapshot> find_files(const std::vector<std::string>& paths, Iteration iteration) {
    const std::string lacks = iteration ? " has no iteration " + std::to_string(*iteration)
                                        : " has no committed iteration";
    std::vector<Snapshot> files;
    std::vector<std::string> without_files;
    std::set<fs::path> seen;
    for (const std::string& path : paths) {
        const std::vector<Run> runs = find_all(path).runs;
        if (runs.empty()) {
            without_files.push_back(path);
        }
        for (const Run& run : runs) {
            const std::vector<Snapshot> found = files_of(run, iteration);
            if (found.empty()) {
                without_files.push_back(run.name());
            }
            std::ranges::copy_if(found, std::back_inserter(files), [&](const Snapshot& each) {
                return seen.insert(fs::weakly_canonical(each.file)).second;
            });
        }
    }
    if (files.empty()) {
        throw NotFoundError(in_quotes(paths.front()) + lacks);
    }
    for (const std::string& name : without_files) {
        warn(in_quotes(name) + lacks);
    }
    return files;
}

std::vector<fs::path> set_aside_files(const Run& run) {
    const fs::path example = run.at(0).file;
    std::vector<fs::path> files;
    for (const fs::path& file : fs::directory_iterator(fs::absolute(example).parent_path())) {
        if (file.extension().native().starts_with(".damaged") &&
            pattern_of(file.stem()) == pattern_of(example)) {
            files.push_back(example.parent_path() / file.filename());
        }
    }
    std::ranges::sort(files);
    return files;
}

std::map<std::string, fs::path> histories_of(const Run& run) {
    const series::Pattern pattern(run.name());
    const std::string prefix = pattern.history_prefix();
    std::map<std::string, fs::path> files;
    for (const fs::path& file : fs::directory_iterator(pattern.directory())) {
        const std::string stem = file.stem();
        if (file.extension() == ".h5" && stem.starts_with(prefix) && !stem.starts_with('.') &&
            reader::is_history(file)) {
            files.emplace(stem.substr(prefix.size()), file);
        }
    }
    return files;
}

void require_extension(const fs::path& output, std::initializer_list<std::string_view> extensions) {
    std::string extension = output.extension();
    std::ranges::transform(extension, extension.begin(), [](unsigned char letter) {
        return static_cast<char>(std::tolower(letter));
    });
    if (std::ranges::find(extensions, extension) == extensions.end()) {
        throw UsageError("the output's name must end in " + std::string(*extensions.begin()) +
                         ", received " + in_quotes(output.string()));
    }
}

}  // namespace cistern::program
