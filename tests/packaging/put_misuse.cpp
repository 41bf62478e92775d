// `put` outlives its call, so it takes only data whose lifetime the caller has spoken for.
// Compiling this file is the test.

#include <cistern/writer.hpp>

#include <array>
#include <span>
#include <vector>

namespace {

using Vector = std::vector<float>;

template <class T>
concept Puts = requires(cistern::Writer& step) { step.put("name", std::declval<T>()); };

template <class T>
concept Borrows = requires { cistern::borrow(std::declval<T>()); };

template <class T>
concept Writes = requires(cistern::Writer& step) { step.write("name", std::declval<T>()); };

static_assert(Puts<cistern::Payload>);
static_assert(Puts<Vector>);
static_assert(Puts<std::array<int, 3>>);
static_assert(!Puts<Vector&>);
static_assert(!Puts<const Vector&>);
static_assert(!Puts<std::span<float>>);
static_assert(!Puts<std::span<float>&>);
static_assert(!Puts<cistern::MemberView<float>>);
static_assert(!Puts<cistern::Buffer>);
static_assert(!Puts<float*>);

static_assert(Borrows<Vector&>);
static_assert(Borrows<std::span<float>>);
static_assert(!Borrows<Vector>);

static_assert(Writes<Vector&>);
static_assert(!Writes<std::vector<float*>&>);

}  // namespace
