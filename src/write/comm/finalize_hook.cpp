#include "write/comm/finalize_hook.hpp"

#include "write/comm/communicator.hpp"

#include <utility>

namespace cistern::comm {

void FinalizeHook::set(std::function<void()> action) {
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key_, nullptr));
    check(MPI_Comm_set_attr(MPI_COMM_SELF, key_, this));
    action_ = std::move(action);
}

void FinalizeHook::cancel() noexcept {
    const auto action = std::exchange(action_, nullptr);
    if (int key = std::exchange(key_, MPI_KEYVAL_INVALID); key != MPI_KEYVAL_INVALID) {
        MPI_Comm_delete_attr(MPI_COMM_SELF, key);
        MPI_Comm_free_keyval(&key);
    }
}

int FinalizeHook::on_delete(MPI_Comm /*comm*/, int /*key*/, void* hook, void* /*state*/) {
    auto& self = *static_cast<FinalizeHook*>(hook);
    self.key_ = MPI_KEYVAL_INVALID;
    if (const auto action = std::exchange(self.action_, nullptr)) {
        action();
    }
    return MPI_SUCCESS;
}

}  // namespace cistern::comm
