#include "read/source.hpp"

#include "read/header.hpp"

namespace cistern::reader {

Source::Source(const std::filesystem::path& path, std::optional<std::uint64_t> iteration,
               const Opening& opening)
    : name_(path),
      iteration_id_(iteration),
      comm_rank_(opening.comm_rank),
      files_(path, opening.open_files, opening.threads, opening.trust, opening.preload) {
    if (!iteration) {
        return;
    }
    try {
        enter_iteration(*iteration);
    } catch (const Error&) {
        Failure::current().in("cannot open " + quote(name_)).raise();
    }
    if (!iteration_) {
        throw NotFoundError(concat("there is no iteration ", *iteration, " in ", quote(name_)));
    }
}

void Source::enter_iteration(std::uint64_t id) {
    check_format(file());
    if (const std::optional<std::string> path = find_iteration(file(), id)) {
        const std::optional<decode::Object> group = object_at(decode::root_of(file()), *path);
        if (!group || group->kind() != decode::Object::Kind::group) {
            throw FormatError(concat(quote(*path), " leads to no group"));
        }
        iteration_.emplace(decode::Place{&group->file(), group->address()}, PathStart::iteration);
    }
}

const Source& Source::of(const Reader& reader) {
    if (!reader.source_) {
        throw UsageError("this Reader has been moved from");
    }
    return *reader.source_;
}

Failure Source::real_cause() const {
    const Failure apparent = Failure::current();
    Outcome cause;
    if (apparent.cause == ErrorCode::format) {
        // An iteration that is replaced or removed takes its subfiles and its originals along.
        attempt(cause, [&] {
            file().disk().check_unchanged();
            file().disk().check_still_named();
        });
    }
    cause = cause.value_or(apparent);
    cause->rank = comm_rank_.rank;
    return *cause;
}

void warn_if_open_elsewhere(const Reader& reader) {
    if (const DiskFile& disk = Source::of(reader).file().disk();
        disk.seal().state == seal::State::open_elsewhere) {
        warn(concat(quote(disk.path().native()),
                    " is read without its seal, since another "
                    "program has it open for writing, or had when it was killed"));
    }
}

Opened open_iteration(const std::filesystem::path& file, std::uint64_t id, const Opening& opening) {
    const auto source = std::make_shared<const Source>(file, id, opening);
    return {Reader(source), source->file().disk().identity()};
}

void check_format(const std::filesystem::path& file) {
    const Source source(file);
    source.run([] { return "check the format"; }, [&] { check_format(source.file()); });
}

}  // namespace cistern::reader
