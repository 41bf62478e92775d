/// \file
/// Questions that only rank 0 can answer, such as where chunks go.
#pragma once

#include "write/comm/communicator.hpp"

#include <numeric>

namespace cistern::comm {

/// Collective. Each rank sends a list of questions, and gets one answer for each. On rank 0,
/// `reply(questions, counts, answers)` gets all lists, one after the other, with the length of
/// each, and fills in the answers.
/// \throws on all ranks what `outcome` holds on any, or what `reply` throws.
template <class Answer, class Question, class Reply>
[[nodiscard]] std::vector<Answer> ask_root(const Communicator& comm, std::span<const Question> mine,
                                           Outcome outcome, Reply reply) {
    static_assert(sizeof(Question) % 8 == 0 && sizeof(Answer) % 8 == 0, "They travel as words.");
    const std::vector<std::uint64_t> counts = comm.gather(mine.size());
    std::vector<Question> questions;
    std::vector<Answer> answers;
    std::vector<Answer> own_answers;
    attempt(outcome, [&] {
        const std::uint64_t total = std::reduce(counts.begin(), counts.end());
        check_words(total * std::max(sizeof(Question), sizeof(Answer)) / 8);
        questions.resize(total);
        answers.resize(total);
        own_answers.resize(mine.size());
    });
    comm.agree(outcome);
    comm.gather(std::as_bytes(mine), questions.data(), counts, sizeof(Question));
    comm.together([&] {
        if (comm.is_root()) {
            reply(std::span<const Question>(questions), std::span(counts), std::span(answers));
        }
    });
    comm.scatter(answers.data(), std::as_writable_bytes(std::span(own_answers)), counts,
                 sizeof(Answer));
    return own_answers;
}

}  // namespace cistern::comm
