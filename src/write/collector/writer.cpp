#include "base/message.hpp"
#include "base/path.hpp"
#include "write/collector/iteration.hpp"

#include <cistern/writer.hpp>

#include <cmath>

namespace cistern {

using collector::PendingAttributes;
using plan::Queue;

namespace {

void queue_removal(collector::Iteration& iteration, std::string_view path, bool must_exist) {
    iteration.edit([&](Queue& queue, PendingAttributes& attributes) {
        const std::string normal = normal_path(path);
        queue.remove(normal, must_exist);
        attributes.forget(normal);
    });
}

}  // namespace

Writer::Writer(std::shared_ptr<collector::Iteration> iteration) noexcept
    : iteration_(std::move(iteration)) {}

Writer& Writer::operator=(Writer&& other) noexcept {
    if (this != &other) {
        const Writer old(std::move(*this));
        iteration_ = std::move(other.iteration_);
    }
    return *this;
}

Writer::~Writer() {
    if (iteration_) {
        iteration_->abandon("its Writer was destroyed without a commit", true);
    }
}

collector::Iteration& Writer::iteration() const {
    if (!iteration_) {
        throw UsageError("the Writer has been moved from");
    }
    return *iteration_;
}

void Writer::write_payload(std::string_view name, Payload data, const Block& block,
                           const DatasetOptions& options) {
    iteration().edit([&](Queue& queue, PendingAttributes&) {
        const std::string& path = queue.put(name, std::move(data), block, options);
        if (block.spec().placement != detail::Placement::placed) {
            queue.name_call("a write of \"" + path + '"');
        }
    });
    flush();
}

void Writer::put(std::string_view name, Payload data, const Block& block,
                 const DatasetOptions& options) {
    iteration().edit([&](Queue& queue, PendingAttributes&) {
        queue.put(name, std::move(data), block, options);
    });
}

void Writer::make_attribute(std::optional<std::string_view> path, std::string_view name,
                            const std::function<Value()>& make) {
    iteration().edit([&](Queue&, PendingAttributes& attributes) {
        std::optional<Value> value;
        try {
            value = make();
        } catch (...) {
            Failure::current().in("attribute " + quote(name)).raise();
        }
        attributes.set(path, name, std::move(value));
    });
}

void Writer::set_value(std::optional<std::string_view> path, std::string_view name,
                       std::optional<Value> value) {
    iteration().edit([&](Queue&, PendingAttributes& attributes) {
        attributes.set(path, name, std::move(value));
    });
}

void Writer::set_time(double time, std::string_view units) {
    if (!std::isfinite(time)) {
        reject(concat("set_time: expected a finite number, received ", time));
    }
    set_attribute("", "time", time);
    if (!units.empty()) {
        set_attribute("", "time_units", units);
    }
}

void Writer::declare(std::string_view name, const Type& type, const Shape& shape,
                     const DatasetOptions& options) {
    iteration().edit(
        [&](Queue& queue, PendingAttributes&) { queue.declare(name, type, shape, options); });
}

void Writer::resize(std::string_view name, const Shape& shape) {
    iteration().edit([&](Queue& queue, PendingAttributes&) { queue.resize(name, shape); });
}

void Writer::remove(std::string_view path) { queue_removal(iteration(), path, true); }

void Writer::remove_if_present(std::string_view path) { queue_removal(iteration(), path, false); }

void Writer::reuse(std::string_view path, std::uint64_t iteration) {
    this->iteration().edit([&](Queue& queue, PendingAttributes&) {
        if (iteration >= id()) {
            throw UsageError(concat("reuse ", quote(path), ": expected an iteration before ", id(),
                                    ", received ", iteration));
        }
        queue.reuse(path, iteration);
    });
}

void Writer::remove_attribute(std::string_view path, std::string_view name) {
    set_value(path, name, std::nullopt);
}

void Writer::remove_file_attribute(std::string_view name) {
    set_value(std::nullopt, name, std::nullopt);
}

void Writer::reject(std::string_view reason) {
    iteration().edit([&](Queue&, PendingAttributes&) { throw UsageError(std::string(reason)); });
}

Tally Writer::tally(std::string_view name, std::uint64_t value) {
    iteration().edit([&](Queue& queue, PendingAttributes&) {
        queue.name_call("a tally of \"" + std::string(name) + '"', value);
    });
    return iteration().flush();
}

void Writer::flush() { iteration().flush(); }

void Writer::commit() { iteration().commit(false); }

void Writer::commit_async() { iteration().commit(true); }

void Writer::abandon() noexcept {
    if (iteration_) {
        iteration_->abandon("the program gave it up", false);
    }
}

WriteStats Writer::stats() const { return iteration().stats(); }

std::uint64_t Writer::id() const { return iteration().id(); }

std::string Writer::file_pattern() const { return iteration().file_pattern(); }

}  // namespace cistern
