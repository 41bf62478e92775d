/// \file
/// A summary of many numbers that tells which others cannot be among them.
#pragma once

#include <cistern/type.hpp>

#include <vector>

namespace cistern::precision {

/// The two lowest and the two highest distinct finite numbers that it has seen. A marker for
/// missing values is usually beyond all data, so this shows how near the data comes to it.
class Extremes {
public:
    void add(long double number);
    /// `count` packed numbers. \pre `type` is `float`, `double` or `long double`.
    void add(const Type& type, const std::byte* numbers, std::size_t count);

    /// Ascending.
    [[nodiscard]] const std::vector<long double>& known() const noexcept { return known_; }

    /// Whether `number` lies where there may be others than the known ones.
    [[nodiscard]] bool may_hide(long double number) const noexcept {
        return known_.size() == 4 && known_[1] <= number && number <= known_[2];
    }

private:
    std::vector<long double> known_;
};

}  // namespace cistern::precision
