/// \file
/// The core of Cistern: everything needed to write iterations and to restart from them.
#pragma once

#include <cistern/block.hpp>
#include <cistern/clock.hpp>
#include <cistern/collector.hpp>
#include <cistern/data.hpp>
#include <cistern/error.hpp>
#include <cistern/history.hpp>
#include <cistern/options.hpp>
#include <cistern/reader.hpp>
#include <cistern/series.hpp>
#include <cistern/shape.hpp>
#include <cistern/type.hpp>
#include <cistern/version.hpp>
#include <cistern/writer.hpp>
