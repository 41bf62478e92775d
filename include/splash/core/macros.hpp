/// \file
/// Attributes that stand before a declaration.
#pragma once

#define SPLASH_DEPRECATED(msg) __attribute__((deprecated(msg)))
#define SPLASH_UNUSED __attribute__((unused))
