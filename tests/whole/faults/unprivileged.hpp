/// \file
/// Lets permissions apply to a test that runs as root.
#pragma once

#include <boost/test/unit_test.hpp>

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

namespace faults {

/// Takes away root's right to ignore permissions, for a scope.
class Unprivileged {
public:
    Unprivileged() {
        BOOST_CHECK_EQUAL(syscall(SYS_capget, &header_, saved_.data()), 0);
        auto reduced = saved_;
        reduced[0].effective &= ~(1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH);
        BOOST_CHECK_EQUAL(syscall(SYS_capset, &header_, reduced.data()), 0);
    }
    Unprivileged(const Unprivileged&) = delete;
    Unprivileged& operator=(const Unprivileged&) = delete;
    ~Unprivileged() { syscall(SYS_capset, &header_, saved_.data()); }

private:
    __user_cap_header_struct header_{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> saved_{};
};

}  // namespace faults
