/// \file
/// Cistern for C99. Include this header, and link `Cistern::C`.
///
/// These rules hold for all functions:
///
/// - Each returns 0, or the code of its error; see `cistern_error_message`.
/// - A null handle or pointer is an error, unless its comment allows it or it is an array without
///   elements. A call that fails leaves a null pointer in place of the handle or list that it makes
///   (blocks differ: see c/block.h).
/// - Arguments are copied, unless a comment says otherwise. Handles may be released in any order.
/// - Calls come from one thread at a time, which may call MPI and HDF5.
/// - Axes are in C order, slowest first, and everything counts from 0. Text is UTF-8.
/// - All ranks make a *collective* call, in the same order, and all get the same code and message.
///   Only a null first handle, such as the collector or the writer, fails on its own rank alone.
///   All other calls are *local*: they involve no other rank.
#ifndef CISTERN_CISTERN_H
#define CISTERN_CISTERN_H

#include <cistern/c/amr.h>
#include <cistern/c/base.h>
#include <cistern/c/block.h>
#include <cistern/c/collector.h>
#include <cistern/c/history.h>
#include <cistern/c/openpmd.h>
#include <cistern/c/reader.h>
#include <cistern/c/type.h>
#include <cistern/c/unstructured.h>
#include <cistern/c/writer.h>

#endif
