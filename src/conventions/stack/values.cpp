/// \file
/// Reading an array of a stack.
#include "conventions/stack/values.hpp"

#include "base/fill.hpp"
#include "base/layout/view.hpp"
#include "base/message.hpp"
#include "base/threads.hpp"
#include "conventions/description/patience.hpp"
#include "conventions/stack/types.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

namespace cistern::stack {
namespace {

using layout::View;

/// The elements of a box, packed.
struct Target {
    const Box& box;
    const Type& type;
    std::span<std::byte> bytes;

    [[nodiscard]] View view() const { return View::dense(box.shape, type.size()); }
    [[nodiscard]] std::span<double> reals() const {
        return {reinterpret_cast<double*>(bytes.data()), bytes.size() / sizeof(double)};
    }
};

/// Whether a new version of a file can still give what was described: the job has only added other
/// iterations to its one file, or rows to the dataset.
bool has_only_grown(const Reader& reader, const Files& files, std::size_t place,
                    const Layer& layer) {
    const description::Iteration now = description::describe_unchanged(reader, layer.path);
    const Variable* const variable = now.find(layer.path);
    if (variable == nullptr || variable->constant || fingerprint(*variable) != layer.meaning) {
        return false;
    }
    const bool is_resizable = reader.info(layer.path).resizable;
    for (std::size_t axis = 0; axis < variable->shape.size(); ++axis) {
        if (variable->shape[axis] < layer.shape[axis] ||
            (variable->shape[axis] > layer.shape[axis] && !is_resizable)) {
            return false;
        }
    }
    if (!files.origins[place].iteration) {
        return is_resizable;  // As a history's columns are.
    }
    // An axis `time` that has grown beyond one value no longer states the iteration's time.
    return files.is_one_file &&
           (fingerprint(now.time) == files.times[place] || (is_resizable && !now.time));
}

void read_dataset(const Reader& reader, const Layer& layer, const Target& target) {
    const Shape stored = reader.shape(layer.path);
    const auto leading = [&](const Shape& shape) {
        return Shape(std::span(shape.data(), stored.size()));
    };
    const Box rows{leading(target.box.offset), leading(target.box.shape)};
    const auto read_as = [&](const Type& type, std::byte* first) {
        reader.read_bytes(layer.path, {type, first, rows.shape.elements()},
                          stored.empty() ? joined() : placed(stored, rows.offset, rows.shape));
    };
    if (stored.size() == layer.shape.size()) {
        return read_as(target.type, target.bytes.data());
    }
    // The other axes are those of an element, which can only be read whole.
    Box whole = target.box;
    for (std::size_t axis = stored.size(); axis < layer.shape.size(); ++axis) {
        whole.offset[axis] = 0;
        whole.shape[axis] = layer.shape[axis];
    }
    std::vector<std::byte> elements(whole.shape.elements() * target.type.size());
    read_as(Type::array(target.type,
                        std::span(layer.shape.data(), layer.shape.size()).subspan(stored.size())),
            elements.data());
    layout::copy(elements.data(),
                 View::dense(whole.shape, target.type.size()).part(target.box, whole.offset),
                 target.bytes.data(), target.view());
}

void read_file(const Files& files, std::size_t place, const Layer& layer, const Target& target) {
    const detail::Origin& origin = files.origins[place];
    const bool is_read = description::despite_commits([&] {
        const Reader reader = detail::reopen_latest(origin);
        const bool is_usable =
            detail::origin_of(reader) == origin || has_only_grown(reader, files, place, layer);
        if (is_usable) {
            read_dataset(reader, layer, target);
        }
        return is_usable;
    });
    if (!is_read) {
        throw ChangedError(
            concat(quote(layer.path), " in ", quote(origin.file.native()),
                   " has been written again since the run was opened; open it again"));
    }
}

void unpack(const Unpacking& unpacking, const Target& target) {
    const std::span<double> numbers = target.reals();
    const std::size_t parts = target.type.size() / sizeof(double);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        double& number = numbers[i];
        number = (number < 0 ? number + unpacking.wrap : number) * unpacking.factor +
                 (parts == 1 || i % 2 == 0 ? unpacking.offset : 0);
    }
}

void mask(const Unpacking& unpacking, const Target& target) {
    for (const double mark : unpacking.missing) {
        std::ranges::replace(target.reals(), mark, std::numeric_limits<double>::quiet_NaN());
    }
}

bool has_rounded_integers(const Layer& layer, const Target& target) {
    constexpr double exact_below = 1ULL << 53U;
    bool has_any = false;
    for_each_part(layer.stored, target.type, [&](const Field& from, const Field& to) {
        if (from.type.kind() == Type::Kind::floating_point || from.type.size() != sizeof(double) ||
            to.type != type_of<double>()) {
            return;
        }
        for (std::size_t at = to.offset_bytes; at < target.bytes.size(); at += target.type.size()) {
            double number = 0;
            std::memcpy(&number, &target.bytes[at], sizeof number);
            has_any = has_any || std::abs(number) >= exact_below;
        }
    });
    return has_any;
}

/// \pre The box lies within the layer.
void read_layer(const Files& files, std::size_t place, const Layer& layer, const Target& target) {
    if (layer.source == Layer::Source::dataset) {
        read_file(files, place, layer, target);
    } else if (layer.source == Layer::Source::ruler) {
        const std::span<double> indices = target.reals();
        std::iota(indices.begin(), indices.end(), static_cast<double>(target.box.offset[0]));
    } else if (layer.bytes.size() == target.type.size()) {
        repeat_fill(layer.bytes, target.bytes);
    } else {
        layout::copy(layer.bytes.data(),
                     View::dense(layer.shape, target.type.size()).part(target.box),
                     target.bytes.data(), target.view());
    }
    if (layer.unpacking) {
        mask(*layer.unpacking, target);
    }
    // A number that is scaled anyway may be rounded.
    if (layer.stored != target.type && (!layer.unpacking || layer.unpacking->factor == 1) &&
        has_rounded_integers(layer, target)) {
        throw MismatchError(concat(quote(layer.path), " has integers in iteration ",
                                   files.origins[place].iteration.value_or(0), " that ",
                                   type_of<double>(), " would round; choose that iteration alone"));
    }
    if (layer.unpacking) {
        unpack(*layer.unpacking, target);
    }
}

void read_place(const Values::State& state, std::size_t place, const Target& target) {
    // An array without places is taken from the iteration of its one layer.
    if (!state.has_places) {
        return read_layer(*state.files, state.layers[0].begin, state.layers[0], target);
    }
    const auto layer = std::ranges::upper_bound(state.layers, place, {}, &Layer::end);
    std::optional<Box> part;
    if (layer != state.layers.end() && layer->begin <= place) {
        part = layout::intersect(target.box, {Shape::filled(layer->shape.size(), 0), layer->shape});
    }
    if (part == target.box) {
        return read_layer(*state.files, place, *layer, target);
    }
    repeat_fill(state.padding, target.bytes);
    if (part) {
        std::vector<std::byte> bytes(part->shape.elements() * target.type.size());
        const Target present{*part, target.type, bytes};
        read_layer(*state.files, place, *layer, present);
        layout::copy(bytes.data(), present.view(), target.bytes.data(),
                     target.view().part(*part, target.box.offset));
    }
}

}  // namespace

const Type& Values::type() const noexcept { return state_->type; }

const Shape& Values::shape() const noexcept { return state_->shape; }

std::optional<std::size_t> Values::places() const noexcept {
    return state_->has_places ? std::optional(state_->files->origins.size()) : std::nullopt;
}

void Values::read(std::span<const std::size_t> places, const Box& box,
                  std::span<std::byte> out) const {
    const std::size_t bytes = box.shape.elements() * type().size();
    if (!layout::fits(box, shape()) || out.size() != places.size() * bytes ||
        std::ranges::any_of(places,
                            [&](auto place) { return place >= this->places().value_or(1); })) {
        throw UsageError(concat("cannot read ", box, " of an array of the shape ", shape()));
    }
    const std::size_t threads = state_->files->origins.front().threads;
    parallel_for(
        bytes == 0 ? 0 : places.size(),
        threads == 0 && places.size() > 1 ? default_threads() : std::max(threads, 1UL),
        [&](std::size_t row, std::size_t /*slot*/) {
            read_place(*state_, places[row], {box, type(), out.subspan(row * bytes, bytes)});
        });
}

}  // namespace cistern::stack
