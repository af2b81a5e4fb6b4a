#pragma once

#include <stdexcept>

namespace poynting {

/// What the user gave is wrong: a config, a data file, a flag. Programs exit with status 2.
/// The message says where, what, and what to do.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The input was sound but the run could not go on: no device, a full disk. Programs exit with 1.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace poynting
