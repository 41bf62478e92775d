/// \file
/// The planner's types, which every file of the engines works with.
#pragma once

#include "write/plan/round.hpp"

namespace cistern::engine {

using plan::Attributes;
using plan::ExistingObject;
using plan::Round;
using plan::SourceBlock;
using plan::Update;

}  // namespace cistern::engine
