// Files of named arrays: .npy, .npz and HDF5.
#pragma once

#include <poynting/data/internal/hdf5.h>

#include <optional>
#include <span>

namespace poynting::data {

// The names by which an array is found among several, in any letter case.
using ArrayNames = std::vector<std::string_view>;
inline const ArrayNames input_names{"inputs", "designs", "parameters", "data_input", "x", "values"};
inline const ArrayNames label_names{"labels", "curves", "fields", "data_label", "s", "y", "values"};
inline const ArrayNames frequency_names{"frequencies", "frequency", "freq", "f"};
inline const ArrayNames coordinate_names{"coordinates", "points"};

struct NamedArray {
  std::string name;
  /// For messages: the file, and the name if it has several.
  std::string place;
  /// Finite, not empty, and float64 or complex128.
  Tensor values;

  [[nodiscard]] bool is_complex() const { return values.dtype() == DType::complex128; }
  [[noreturn]] void refuse_shape(std::string_view wanted) const;
};

/// By its extension, which ":name" may follow.
bool holds_arrays(const std::filesystem::path& file);

/// Its methods throw InputError.
class ArrayFile {
 public:
  explicit ArrayFile(const std::filesystem::path& file);

  /// The first of these names, if the file has any.
  [[nodiscard]] std::optional<NamedArray> find(const ArrayNames& names) const;
  /// The one that followed the file's name, or the only one, or else that of `find`.
  [[nodiscard]] NamedArray require(const ArrayNames& names) const;
  /// Those in an HDF5 attribute `columns`.
  [[nodiscard]] std::vector<std::string> columns_of(const NamedArray& array) const;

 private:
  [[nodiscard]] NamedArray array(const std::string& name) const;

  std::string file_, chosen_;
  /// A NumPy file's arrays are kept as their bytes, since only those that are used must be numbers.
  Hdf5Contents contents_;
};

}  // namespace poynting::data
