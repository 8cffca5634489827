// Bakes an image's reflections, and writes the files with names that start with NAME.
#include <fstream>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>

#include "shproj.h"

// Calls a function that makes an object, and owns that.
template <typename T, typename Make, typename... Arguments>
static std::unique_ptr<T, void (*)(T *)> own(void (*destroy)(T *), Make make, Arguments... arguments) {
  T *object = nullptr;
  if (make(arguments..., &object) != SHPROJ_STATUS_OK) throw std::runtime_error(shproj_message());
  if (*shproj_message()) std::cerr << "warning: " << shproj_message() << '\n';
  return {object, destroy};
}

int main(int argc, char **argv) try {
  if (argc != 3) throw std::runtime_error("usage: bake IMAGE NAME");
  ShprojMaps maps{};
  maps.size = 128;
  maps.split_sun = true;

  const auto projector = own(shproj_projector_free, shproj_projector_new, "auto", 0);
  const auto image = own(shproj_image_free, shproj_image_open, argv[1], nullptr);
  const auto files = own(shproj_files_free, shproj_bake, projector.get(), image.get(), &maps);

  for (size_t i = 0; const ShprojFile *file = shproj_files_get(files.get(), i); i++) {
    const std::string path = std::string(argv[2]) + file->suffix;
    std::ofstream out(path, std::ios::binary);
    if (!out.write(file->data, file->size).flush()) throw std::runtime_error("cannot write " + path);
    std::cout << path << ": " << file->size << " bytes\n";
  }
} catch (const std::exception &error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
