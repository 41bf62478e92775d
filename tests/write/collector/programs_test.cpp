/// \file
/// Each rank runs its own seeded sequence of calls, wrong ones included. The outcome is the file
/// that a plain model predicts, or one error on all ranks.

#include "write/collector/dice.hpp"
#include "write/collector/harness.hpp"

#include <map>
#include <set>
#include <typeindex>

using namespace cistern;
using namespace test;

namespace {

constexpr int slots = 256;  ///< Of two elements each, in the one placed dataset.

struct Call {
    enum class Kind : std::uint8_t { join, place, attribute, reject };
    enum class Flaw : std::uint8_t { none, wrong_size, wrong_type };

    Kind kind = Kind::join;
    std::string name = {};
    Ints values = {};
    int slot = 0;
    Flaw flaw = Flaw::none;
    bool is_write = false;  ///< Only the last call of a round, which it ends.

    [[nodiscard]] bool is_resizable() const { return name == "log"; }
};

/// One rank's calls. All rounds but the last end in a write or a flush.
struct Program {
    std::vector<std::vector<Call>> rounds;
    bool abandons = false;
};

class Generator {
public:
    Generator(unsigned seed, int rank) : dice_(seed * 16 + rank), next_slot_(rank), rank_(rank) {}

    Program program() {
        Program result;
        result.rounds.resize(1 + dice_.below(4));
        for (std::size_t round = 0; round < result.rounds.size(); ++round) {
            std::vector<Call>& calls = result.rounds[round];
            for (auto left = dice_.below(5); left > 0; --left) {
                calls.push_back(call(round, dice_.one_in(2) ? "a" : "g/b"));
            }
            if (round + 1 < result.rounds.size() && dice_.one_in(2)) {
                calls.push_back(dice_.one_in(3) ? place() : join(round, errs() ? "a" : "written"));
                calls.back().is_write = true;
            }
        }
        result.abandons = errs();
        return result;
    }

private:
    /// About every other program has a mistake, on any number of ranks.
    bool errs() { return dice_.one_in(25UL * size()); }

    Ints values(std::size_t count) {
        return numbers(count, 1 + static_cast<int>(dice_.below(1000000)));
    }

    Call::Flaw flaw() {
        return errs() ? dice_.pick<Call::Flaw>({Call::Flaw::wrong_size, Call::Flaw::wrong_type})
                      : Call::Flaw::none;
    }

    Call join(std::size_t round, const std::string& name) {
        return {Call::Kind::join, name + std::to_string(errs() ? 0 : round),
                values(1 + dice_.below(3)), 0, flaw()};
    }

    Call place() {
        next_slot_ += size();
        const int slot = errs() ? dice_.pick<int>({size(), size() + 1, slots}) : next_slot_;
        return {Call::Kind::place, "placed", values(2), slot, flaw()};
    }

    Call call(std::size_t round, const std::string& name) {
        switch (dice_.below(4)) {
            case 0:
                return join(round, name);
            case 1:
                return {Call::Kind::join, "log", values(dice_.below(3)), 0, flaw()};
            case 2:
                return place();
            default:
                if (errs()) {
                    return {Call::Kind::reject};
                }
                ++attributes_;
                return {Call::Kind::attribute,
                        std::to_string(attributes_),
                        {errs() ? -1 - rank_ : attributes_}};
        }
    }

    Dice dice_;
    int next_slot_;
    int rank_;
    int attributes_ = 0;
};

/// Plays all ranks' programs until the first round that must fail.
class Model {
public:
    explicit Model(const std::vector<Program>& programs) {
        for (std::size_t round = 0; round < 4 && !must_stop_; ++round) {
            focus_.clear();
            for (const Program& program : programs) {
                if (round >= program.rounds.size()) {
                    continue;
                }
                for (const Call& call : program.rounds[round]) {
                    play(call, round);
                }
                fail_if<PeerError>(program.abandons && round + 1 == program.rounds.size());
            }
        }
    }

    struct Dataset {
        Ints values;
        bool is_unsigned;
        std::size_t first_round;
    };

    std::map<std::string, Dataset> datasets;
    std::map<std::string, int> attributes;
    std::set<std::type_index> errors;  ///< Any one of them may be raised.

private:
    template <class Raised>
    void fail_if(bool fails) {
        if (fails) {
            errors.insert(typeid(Raised));
            must_stop_ = true;
        }
    }

    void play(const Call& call, std::size_t round) {
        fail_if<UsageError>(call.kind == Call::Kind::reject || call.flaw == Call::Flaw::wrong_size);
        if (call.kind == Call::Kind::attribute) {
            // Attributes are compared as late as the commit, so another error may come first.
            if (attributes.try_emplace(call.name, call.values[0]).first->second != call.values[0]) {
                errors.insert(typeid(MismatchError));
            }
        } else if (call.kind != Call::Kind::reject) {
            const bool is_unsigned = call.flaw == Call::Flaw::wrong_type;
            Dataset& dataset =
                datasets.try_emplace(call.name, Dataset{{}, is_unsigned, round}).first->second;
            fail_if<MismatchError>(dataset.is_unsigned != is_unsigned);
            call.kind == Call::Kind::join ? join(dataset, call, round) : place(dataset, call);
        }
    }

    void join(Dataset& dataset, const Call& call, std::size_t round) {
        fail_if<UsageError>(round > dataset.first_round && !call.is_resizable());
        if (call.is_write) {
            focus_.insert(call.name);
            fail_if<MismatchError>(focus_.size() > 1);
        }
        dataset.values.insert(dataset.values.end(), call.values.begin(), call.values.end());
    }

    void place(Dataset& dataset, const Call& call) {
        dataset.values.resize(2UL * slots);
        const bool is_free = call.slot < slots && dataset.values[2UL * call.slot] == 0;
        fail_if<UsageError>(!is_free);
        if (is_free) {
            std::ranges::copy(call.values, dataset.values.begin() + 2L * call.slot);
        }
    }

    std::set<std::string> focus_;
    bool must_stop_ = false;
};

Type type_for(bool is_unsigned) { return Type::integer(4, !is_unsigned); }

void perform(Writer& step, const Call& call) {
    if (call.kind == Call::Kind::reject) {
        return step.reject("the program's own check failed");
    }
    if (call.kind == Call::Kind::attribute) {
        return step.set_attribute("g", call.name, call.values[0]);
    }
    Buffer data = borrow(call.values).buffer;
    data.type = type_for(call.flaw == Call::Flaw::wrong_type);
    const Shape shape{data.count + (call.flaw == Call::Flaw::wrong_size ? 1 : 0)};
    const Block block =
        call.kind == Call::Kind::join ? joined(shape) : placed({2 * slots}, {2 * call.slot}, shape);
    const DatasetOptions options{.resizable = call.is_resizable()};
    call.is_write ? step.write(call.name, data, block, options)
                  : step.put(call.name, copy(data), block, options);
}

void perform(Writer step, const Program& program, bool in_background) {
    for (const std::vector<Call>& calls : program.rounds) {
        for (const Call& call : calls) {
            perform(step, call);
        }
        if (&calls != &program.rounds.back() && (calls.empty() || !calls.back().is_write)) {
            step.flush();
        }
    }
    if (!program.abandons) {
        in_background ? step.commit_async() : step.commit();
    }
}

/// Collective. Checks that the ranks which have a message have the same.
void check_one_message(const std::string& message) {
    const std::uint64_t hash = std::hash<std::string>()(message);
    std::uint64_t largest = message.empty() ? 0 : hash;
    MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    BOOST_CHECK_MESSAGE(message.empty() || hash == largest, "only here: " << message);
}

void check_file(const Stored& stored, const Model& model) {
    Names names;
    for (const auto& [name, dataset] : model.datasets) {
        Value expected = to_value(dataset.values);
        expected.type = type_for(dataset.is_unsigned);
        stored.has(name, expected);
        names.push_back(name);
    }
    stored.has_only(names);
    for (const auto& [name, value] : model.attributes) {
        BOOST_CHECK_EQUAL(stored->attribute<int>("g", name), value);
    }
}

}  // namespace

BOOST_FIXTURE_TEST_CASE(random_programs_give_the_models_file_or_one_error, Run) {
    // The mistakes are the subject here, so any storage that the engine has will do.
    const Compression second = gzip_or_none();
    std::array outs{open(), open(Access::create, {.compression = second})};
    std::size_t committed = 0;
    const std::vector<unsigned> all = seeds(60);
    for (const unsigned seed : all) {
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        std::vector<Program> programs;
        programs.reserve(ranks);
        for (int other = 0; other < ranks; ++other) {
            programs.push_back(Generator(seed, other).program());
        }
        const Model model(programs);

        ParallelDataCollector& out = outs[seed % 2];
        std::string message;
        try {
            perform(out.begin(seed), programs[rank], seed % 3 == 0);
            BOOST_CHECK(model.errors.empty() || programs[rank].abandons);
        } catch (const Error& error) {
            message = error.what();
            BOOST_CHECK_MESSAGE(model.errors.contains(typeid(error)), "unforeseen: " << message);
        }
        check_one_message(message);

        const bool is_listed = out.latest() == seed;
        BOOST_CHECK_EQUAL(is_listed, model.errors.empty());
        if (is_listed) {
            check_file(Stored(series, seed), model);
            ++committed;
        }
        BOOST_CHECK_EQUAL(files().size(), committed);
    }
    BOOST_CHECK(committed > all.size() / 5 && committed < all.size() * 4 / 5);
}
