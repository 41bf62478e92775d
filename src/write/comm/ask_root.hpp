/// \file
/// Questions that only rank 0 can answer, such as where chunks go.
#pragma once

#include "write/comm/communicator.hpp"

#include <functional>
#include <numeric>

namespace cistern::comm {

/// On rank 0: all ranks' lists, one after the other, and the length of each.
template <class Item>
struct Gathered {
    std::vector<Item> items;
    std::vector<std::uint64_t> counts;
};

/// Collective. `allocate(total)` may get more memory for what follows; `total` is 0 but on rank 0.
/// \throws on all ranks what `outcome` holds on any, or what `allocate` throws.
template <class Item>
[[nodiscard]] Gathered<Item> gather_lists(const Communicator& comm, std::span<const Item> mine,
                                          Outcome outcome,
                                          const std::function<void(std::uint64_t)>& allocate = {}) {
    static_assert(sizeof(Item) % 8 == 0, "They travel as words.");
    Gathered<Item> all{{}, comm.gather(mine.size())};
    attempt(outcome, [&] {
        const std::uint64_t total = std::reduce(all.counts.begin(), all.counts.end());
        check_words(total * sizeof(Item) / 8);
        all.items.resize(total);
        if (allocate) {
            allocate(total);
        }
    });
    comm.agree(outcome);
    comm.gather(std::as_bytes(mine), all.items.data(), all.counts, sizeof(Item));
    return all;
}

/// Collective. Each rank sends a list of questions, and gets one answer for each. On rank 0,
/// `reply(questions, counts, answers)` gets all lists, one after the other, with the length of
/// each, and fills in the answers.
/// \throws on all ranks what `outcome` holds on any, or what `reply` throws.
template <class Answer, class Question, class Reply>
[[nodiscard]] std::vector<Answer> ask_root(const Communicator& comm, std::span<const Question> mine,
                                           Outcome outcome, Reply reply) {
    static_assert(sizeof(Answer) % 8 == 0, "They travel as words.");
    std::vector<Answer> answers;
    std::vector<Answer> own_answers;
    const Gathered<Question> questions =
        gather_lists(comm, mine, std::move(outcome), [&](std::uint64_t total) {
            check_words(total * sizeof(Answer) / 8);
            answers.resize(total);
            own_answers.resize(mine.size());
        });
    comm.together([&] {
        if (comm.is_root()) {
            reply(std::span(questions.items), std::span(questions.counts), std::span(answers));
        }
    });
    comm.scatter(answers.data(), std::as_writable_bytes(std::span(own_answers)), questions.counts,
                 sizeof(Answer));
    return own_answers;
}

}  // namespace cistern::comm
