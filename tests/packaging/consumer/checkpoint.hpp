#pragma once

#include <vector>

/// Collective. Writes all ranks' values, compressed, and reads this rank's share back.
std::vector<int> round_trip(const std::vector<int>& values);
