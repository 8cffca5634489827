//! Opens `--to bevy`'s files as Bevy's asset loader does. `.ci/engines` bakes and runs it.

use bevy_image::{CompressedImageFormats, Image, ImageSampler, ImageType};

fn open(suffix: &str) -> Image {
    let path = std::env::var("SHPROJ_MAPS").unwrap() + suffix;
    let (bytes, kind) = (std::fs::read(path).unwrap(), ImageType::Extension("ktx2"));
    // The loader asks for sRGB by default, which a float format must not obey.
    let formats = CompressedImageFormats::NONE;
    Image::from_buffer(&bytes, kind, formats, true, ImageSampler::Default, Default::default()).unwrap()
}

#[test]
fn each_file_is_a_cube_of_half_floats_with_its_levels() {
    for (suffix, size, levels) in
        [("_specular.ktx2", 64, 4), ("_diffuse.ktx2", 32, 1), ("_skybox.ktx2", 100, 1)]
    {
        let image = open(suffix);
        let (texture, view) = (&image.texture_descriptor, image.texture_view_descriptor.as_ref());
        assert_eq!((image.width(), image.height(), texture.mip_level_count), (size, size, levels));
        let kind = format!("{:?} {:?}", texture.format, view.unwrap().dimension.unwrap());
        assert_eq!((kind.as_str(), texture.size.depth_or_array_layers), ("Rgba16Float Cube", 6));

        let data = image.data.unwrap();
        let values = data.as_chunks().0.iter().map(|&bytes| half::f16::from_le_bytes(bytes).to_f32());
        let reds: Vec<_> = values.step_by(4).collect();
        assert_eq!(reds.len() as u32, (0..levels).map(|level| 6 * (size >> level).pow(2)).sum());
        // The sun is low towards +Z, and level 0's faces come first.
        let light = |face: &[f32]| face.iter().sum::<f32>();
        let faces: Vec<_> = reds.chunks((size * size) as usize).take(6).map(light).collect();
        assert!(faces.iter().all(|&face| face > 0.0 && face <= faces[4]), "{faces:?}");
    }
}
