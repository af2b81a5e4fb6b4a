// What the system says of this machine and this process.
#pragma once

#include <string>

namespace poynting::data {

std::string processor_name();
double peak_memory_mib();
/// What this process may still take: the least that the machine, its control group and its limit
/// on address space leave.
double available_memory_bytes();

}  // namespace poynting::data
