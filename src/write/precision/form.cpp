#include "write/precision/form.hpp"

#include "base/cast.hpp"
#include "base/codec/bytes.hpp"
#include "base/failure.hpp"
#include "base/message.hpp"
#include "base/type_node.hpp"
#include "write/config/settings.hpp"
#include "write/precision/conversion.hpp"

namespace cistern::precision {
namespace {

bool has_floating_parts(const Type& type) {
    return part_of(type).kind() == Type::Kind::floating_point;
}

/// The call's options if they `have` a setting, or else those of the first matching rule that has
/// it and `suits` the dataset.
struct Choice {
    const DatasetOptions& call;
    std::span<const DatasetRule> rules;
    const std::string& name;

    template <class Have, class Suits>
    [[nodiscard]] const DatasetOptions& first(Have have, Suits suits) const {
        if (have(call)) {
            return call;
        }
        const auto rule = std::ranges::find_if(rules, [&](const DatasetRule& each) {
            return have(each.options) && suits(each.options) && config::matches(each.pattern, name);
        });
        return rule == rules.end() ? call : rule->options;
    }
};

Type choose_type(const Type& given, const Choice& choice) {
    const auto suits = [&](const DatasetOptions& rule) {
        return is_convertible(given, *rule.store_as) &&
               (has_floating_parts(given) || !has_floating_parts(*rule.store_as));
    };
    Type stored =
        choice.first([](const auto& options) { return options.store_as.has_value(); }, suits)
            .store_as.value_or(given);
    if (stored != given && !is_convertible(given, stored)) {
        throw UsageError(concat("store_as: ", stored, " cannot hold elements of ", given));
    }
    return stored;
}

Precision choose_precision(const Type& given, const Type& stored, const Choice& choice) {
    if (!has_floating_parts(given) || !has_floating_parts(stored)) {
        return {};
    }
    const DatasetOptions& chosen = choice.first(
        [](const auto& options) { return options.tolerance || options.significant_bits; },
        [](const auto&) { return true; });
    const int bits = mantissa_bits(part_of(stored));
    if (chosen.significant_bits > bits && mantissa_bits(part_of(given)) > bits) {
        throw UsageError(concat("significant_bits: expected at most the ", bits, " bits of ",
                                stored, ", received ", *chosen.significant_bits));
    }
    return {chosen.tolerance, chosen.significant_bits};
}

/// A `Value` holds a `std::array` as several numbers.
Type type_of_element(const FillValue& fill) {
    const Value& value = fill.value;
    return value.shape.empty() ? value.type : Type::array(value.type, value.shape);
}

/// Text is padded with zeros, so it suits any string that is at least as wide.
bool is_text_within(const Type& type, const Type& stored) {
    return type.kind() == Type::Kind::string && stored.kind() == Type::Kind::string &&
           type.size() <= stored.size();
}

void choose_fill(Form& form, const Choice& choice) {
    const Type& stored = form.type;
    const auto suits = [&](const DatasetOptions& options) {
        const Type type = type_of_element(*options.fill);
        return type == stored || is_text_within(type, stored) || is_convertible(type, stored);
    };
    const DatasetOptions& chosen =
        choice.first([](const auto& options) { return options.fill.has_value(); }, suits);
    if (!chosen.fill) {
        return;
    }
    const Value& value = chosen.fill->value;
    const Type type = type_of_element(*chosen.fill);
    if (!suits(chosen)) {
        throw UsageError(concat("fill: expected an element of ", stored, ", received ", type));
    }
    std::vector<std::byte> fill = value.bytes;
    fill.resize(stored.size());
    if (type != stored && !is_text_within(type, stored)) {
        try {
            make_cast(part_of(type), part_of(stored))(value.bytes.data(), fill.data(),
                                                      stored.size() / part_of(stored).size());
        } catch (const UsageError&) {
            Failure::current().in("fill").raise();
        }
    }
    clear_padding(padding_of(stored), stored.size(), fill.data(), 1);
    const bool is_zero = codec::are_zeros(fill);
    if (!is_zero) {
        form.fill = std::move(fill);
        form.markers = {{type, {}, value.bytes}};
    }
}

}  // namespace

Form choose_form(const Type& type, const DatasetOptions& call, std::span<const DatasetRule> rules,
                 const std::string& name) {
    const Choice choice{call, rules, name};
    const Type stored = choose_type(type, choice);
    Form form{stored, choose_precision(type, stored, choice)};
    choose_fill(form, choice);
    return form;
}

Precision within(const Precision& recorded, const Precision& asked) {
    if (asked.significant_bits && recorded.significant_bits) {
        return {.significant_bits = std::max(asked.significant_bits, recorded.significant_bits)};
    }
    if (asked.tolerance && recorded.tolerance) {
        return {.tolerance = std::min(asked.tolerance, recorded.tolerance)};
    }
    return {.tolerance = asked.tolerance ? asked.tolerance : recorded.tolerance,
            .may_round = false};
}

}  // namespace cistern::precision
