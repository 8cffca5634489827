//! What a program gets from the library, with no command in between.

use std::fmt::{Debug, Display};
use std::io::{self, Cursor, Read, Seek};
use std::str::FromStr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use shproj::glam::{DVec3, Quat, Vec3};
use shproj::picture::{ImageFormat, LambertCube, Picture, Sheet};
use shproj::strum::VariantArray;
use shproj::{
    Axes, Backend, Cancel, Channels, Environment, Error, Fault, Image, Input, Invalid, Kind,
    Layout, Misfit, NonFinite, OpenOptions, Quantity, Saved, Sh, Shaping, Taper, Target, Turn,
};

use crate::cli::{run, shproj};
use crate::support::*;

fn sunrise() -> Environment<'static> {
    Environment::open(in_repository("assets/sunrise.hdr")).unwrap()
}

#[test]
fn shaping_gives_the_commands_bytes() {
    let shaping = Shaping {
        split_sun: true,
        turns: vec![Turn::new(Vec3::Y, 30).unwrap(), Turn::new([1.0, 2.0, 3.0], 50).unwrap()],
        axes: Some(Axes::new(Vec3::NEG_X, Vec3::Z, Vec3::Y).unwrap()),
        window: Some("hann:9".parse().unwrap()),
        dering: true,
        quantity: Some(Quantity::Diffuse),
        ..Shaping::default()
    };
    let saved = cpu().project_shaped(&sunrise(), 4, &shaping).unwrap().saved;
    let options = "--quantity diffuse --dering --window hann:9 --axes -x,z,y --rotate y:30 --rotate 1,2,3:50 --split-sun";
    let printed =
        shproj(&format!("project assets/sunrise.hdr -d 4 --backend cpu {options}"), 0).stdout;
    assert_eq!(saved.to_json(), printed);

    let unsplit = shaping.apply(Sh::ambient([1.0; 3], 2).unwrap().into());
    assert!(matches!(unsplit, Err(Error::Argument(Invalid::SunNeedsImage))));
}

#[test]
fn a_sheet_is_the_commands_picture() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), "render @/assets/sunrise.hdr --backend cpu --size 64 -o sheet.png", 0);
    let saved = Saved::from(cpu().project(&sunrise(), 4).unwrap());
    let caption = in_repository("assets/sunrise.hdr").display().to_string();
    let picture =
        Sheet { original: Some(sunrise()), caption, ..Sheet::new(&saved) }.draw(64).unwrap();
    assert!(
        picture.encode(ImageFormat::Png).unwrap()
            == std::fs::read(folder.path().join("sheet.png")).unwrap()
    );
}

#[test]
fn radiance_takes_a_picture_that_gains_under_a_hundredth() {
    // Clipping 1 + a y adds (a - 1)² / 4a of its light.
    let encode = |a: f64| {
        let sh = Sh::from_smooth_fn(1, |d| DVec3::splat(1.0 + a * d.y)).unwrap();
        Picture::from(sh.reconstruct(panorama(256, 128))).encode(ImageFormat::Radiance)
    };
    assert!(encode(1.2).is_ok());
    let Err(Error::NegativeLight { gain }) = encode(1.25) else { panic!("1.25% was taken") };
    assert!((gain - 0.0125).abs() < 1e-4, "{gain}");
}

#[test]
fn six_faces_open_from_bytes_by_name_or_in_order() {
    let folder = in_repository("assets/interior-cube");
    let expected = cpu().project(&Environment::open(&folder).unwrap(), 2).unwrap();
    let mut paths: Vec<_> =
        Environment::open(&folder).unwrap().files().map(ToOwned::to_owned).collect();
    let unnamed: Vec<_> =
        paths.iter().map(|path| Input::bytes(std::fs::read(path).unwrap())).collect();
    paths.reverse();
    let named = paths
        .iter()
        .map(|path| Input::bytes(std::fs::read(path).unwrap()).named(path.file_name().unwrap()));
    for inputs in [unnamed, named.collect()] {
        let environment = OpenOptions::new().read(inputs).unwrap();
        assert_eq!(environment.files().count(), 0);
        assert_eq!(cpu().project(&environment, 2).unwrap(), expected);
    }
}

/// A download whose connection drops after so many bytes.
struct Dropping(Cursor<Vec<u8>>, u64);

impl Read for Dropping {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0.position() > self.1 {
            return Err(io::ErrorKind::ConnectionReset.into());
        }
        self.0.read(buffer)
    }
}

impl Seek for Dropping {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn a_readers_failure_is_not_a_damaged_file() {
    for name in ["assets/sunrise.hdr", "assets/interior.exr"] {
        let bytes = std::fs::read(in_repository(name)).unwrap();
        let third = bytes.len() as u64 / 3;
        let outcome = Environment::from_reader(Dropping(Cursor::new(bytes), third))
            .and_then(|sky| cpu().project(&sky, 2));
        let Err(Error::File { fault: Fault::Io(error), .. }) = outcome else {
            panic!("{name}: {outcome:?}")
        };
        assert_eq!(error.kind(), io::ErrorKind::ConnectionReset);
    }
}

struct Panicking(Cursor<Vec<u8>>);

impl Read for Panicking {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        assert!(buffer.len() < 100, "a bug in the caller's reader");
        self.0.read(buffer)
    }
}

impl Seek for Panicking {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

#[test]
fn only_a_decoders_panic_is_a_damaged_file() {
    let reader =
        Panicking(Cursor::new(std::fs::read(in_repository("assets/interior.exr")).unwrap()));
    assert!(std::panic::catch_unwind(|| Environment::from_reader(reader).map(drop)).is_err());
}

#[test]
fn an_image_can_own_its_texels() {
    let scene = Scene::noisy(panorama(16, 8), 1);
    let image =
        Image::from_vec(scene.texels.as_flattened().to_vec(), 16, 8, Channels::Rgb).unwrap();
    let owned = Environment::panorama(image).unwrap();
    let result = std::thread::spawn(move || reference(&owned, 2)).join().unwrap();
    assert_eq!(result, reference(&scene.environment(), 2));
}

#[test]
fn progress_counts_each_texel_once_and_can_cancel() {
    let scene = Scene::noisy(panorama(4096, 2048), 1);
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for projector in all_backends() {
        let (seen, cancel) = (AtomicU64::new(0), Cancel::new());
        let watched = scene.environment().on_progress(|texels| _ = seen.fetch_add(texels, Relaxed));
        projector.project(&watched, 0).unwrap();
        assert_eq!(seen.swap(0, Relaxed), scene.chart.texels(), "{projector:?}");

        let impatient = scene.environment().cancelled_by(&cancel).on_progress(|texels| {
            seen.fetch_add(texels, Relaxed);
            cancel.cancel();
        });
        let outcome = one_thread.install(|| projector.project(&impatient, 0));
        assert!(matches!(outcome, Err(Error::Cancelled)), "{projector:?}: {outcome:?}");
        assert!(seen.load(Relaxed) < scene.chart.texels(), "{projector:?}");
    }
}

#[test]
fn all_long_work_can_be_cancelled() {
    let cancel = Cancel::new();
    cancel.cancel();
    let (sky, saved) = (sunrise().cancelled_by(&cancel), Saved::from(Random(1).sh(4)));
    let outcomes = [
        cpu().analyze(&sky, 2).err(),
        cpu().split_sun(&sky, 2).err(),
        sky.thumbnail(8).err(),
        saved.sh.reconstruct_until(cube(8), &cancel).err(),
        saved.sh.reconstruct_until(panorama(8, 4), &cancel).err(),
        Sheet { cancel: cancel.clone(), ..Sheet::new(&saved) }.draw(64).err(),
        LambertCube { cancel: cancel.clone(), ..LambertCube::default() }.draw(64).err(),
    ];
    assert!(outcomes.iter().all(|error| matches!(error, Some(Error::Cancelled))), "{outcomes:?}");
}

#[test]
fn less_memory_gives_the_same_answer() {
    let scene = Scene::noisy(panorama(4096, 2048), 1);
    let sky = scene.environment();
    let eight_threads = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    eight_threads.install(|| {
        let tight = sky.clone().within_memory(1);
        assert!(tight.memory_needed(2) < sky.memory_needed(2));
        assert_eq!(cpu().project(&tight, 2).unwrap(), cpu().project(&sky, 2).unwrap());
    });
}

#[test]
fn errors_are_data_and_name_no_option() {
    let photo = Image::new(&[0.0_f32; 35], 7, 5, Channels::Grey).unwrap();
    let Err(Error::Layout(error)) = Environment::from_image(photo, None) else {
        panic!("a photograph was taken")
    };
    assert_eq!(error.misfit, Misfit::NoLayout { width: 7, height: 5 });

    let in_other_axes =
        Saved::new(Random(1).sh(2), Kind::Cube).in_axes("y,x,z".parse().unwrap()).unwrap();
    let errors = [
        Error::Layout(error),
        Target::Three.export(&in_other_axes).unwrap_err(),
        Saved::open(in_repository("README.md")).unwrap_err(),
    ];
    for message in errors.map(|error| error.to_string()) {
        assert!(!message.contains("--") && !message.contains("`shproj "), "{message}");
    }
}

fn assert_names<T: VariantArray + Display + FromStr<Err = Error> + PartialEq + Debug>(
    expected: &str,
) {
    let names: Vec<_> = T::VARIANTS.iter().map(T::to_string).collect();
    assert_eq!(names.join(" "), expected);
    for (name, choice) in names.iter().zip(T::VARIANTS) {
        assert_eq!(&name.parse::<T>().unwrap(), choice);
    }
    assert_mentions("nonsense".parse::<T>().unwrap_err(), &["nonsense", &names[0]]);
}

#[test]
fn enums_parse_and_print() {
    assert_names::<Backend>("auto gpu cpu reference");
    assert_names::<ImageFormat>("png hdr exr");
    assert_names::<Kind>("cube panorama angular mirror-ball octahedral");
    assert_names::<Layout>(
        "panorama faces hcross vcross vcross-unturned hstrip vstrip openexr-cube openexr-panorama grid dome angular mirror-ball octahedral",
    );
    assert_names::<NonFinite>("error zero clamp");
    assert_names::<Quantity>("radiance irradiance diffuse");
    assert_names::<Taper>("hann lanczos sinc4");
    assert_names::<Target>("json three babylon playcanvas gltf filament unity wgsl glsl hlsl npy");
}

#[test]
fn turns_and_axes_are_built_from_values() {
    let quarter = Turn::from_quaternion(Quat::from_rotation_y(90_f32.to_radians())).unwrap();
    assert!((quarter.matrix() * DVec3::Z).abs_diff_eq(DVec3::X, 1e-6));
    assert_eq!(quarter.to_string().parse::<Turn>().unwrap().matrix(), quarter.matrix());
    assert_eq!(Turn::from_quaternion(Quat::IDENTITY).unwrap().matrix() * DVec3::Z, DVec3::Z);
    assert!(Turn::new(Vec3::ZERO, 1).is_err() && Turn::new(Vec3::X, f32::NAN).is_err());
    assert_eq!(Axes::new(Vec3::NEG_X, Vec3::Z, Vec3::Y).unwrap(), "-x,z,y".parse().unwrap());
    assert!(Axes::new(Vec3::X, Vec3::X, Vec3::Y).is_err());
}

#[test]
fn operators_take_references_and_f32() {
    let a = Sh::from_f32(&[[1.0, 2.0, 3.0]; 4], Quantity::Radiance).unwrap();
    let mut b = a.clone();
    b.set(1, -1, Vec3::new(5.0, 6.0, 7.0)).unwrap();
    let mut sum = &a + 0.5_f32 * &b - &a * [2.0_f32, 0.0, 0.0] / 2.0;
    sum += -&a;
    sum *= 2.0;
    assert_eq!(sum.to_f32()[..2], [[-1.0, 2.0, 3.0], [3.0, 6.0, 7.0]]);
    assert_eq!(
        (sum[(1, -1)], sum.get(2, 0), sum.get(1, 2)),
        (DVec3::new(3.0, 6.0, 7.0), None, None)
    );
}

#[test]
fn coefficients_cannot_come_to_hold_a_nan() {
    let mut sh = Random(1).sh(2);
    let huge = Sh::new(&[[f64::MAX; 3]; 9], Quantity::Radiance).unwrap();
    for bad in [f32::NAN, f32::INFINITY] {
        let outcomes = [
            sh.scaled(bad),
            sh.scaled(Vec3::new(1.0, bad, 1.0)),
            sh.blend(&sh, bad),
            sh.rotated(Quat::from_xyzw(bad, 0.0, 0.0, 1.0)),
            Sh::from_f32(&[[bad; 3]], Quantity::Radiance),
            Sh::ambient(Vec3::splat(bad), 2),
            Sh::directional(Vec3::splat(bad), Vec3::ONE, 2),
            Sh::from_fn(2, |_| Vec3::splat(bad)),
            huge.plus(&huge),
            huge.scaled(2.0),
            huge.to(Quantity::Irradiance),
            huge.rotated(Quat::from_rotation_z(0.7)),
        ];
        assert!(outcomes.iter().all(Result::is_err), "{outcomes:?}");
        assert!(sh.set(0, 0, Vec3::splat(bad)).is_err());
        assert!(std::panic::catch_unwind(|| &sh * bad).is_err());
    }
}

#[test]
fn made_up_light_exports_with_no_source() {
    let lamp = Saved::from(Sh::directional(Vec3::X, Vec3::ONE, 2).unwrap());
    assert_eq!(Saved::from_json(&lamp.to_json()).unwrap(), lamp);
    // three.js has no Condon-Shortley phase, and its fourth coefficient goes with x.
    let three: Vec<f64> =
        serde_json::from_slice(&Target::Three.export(&lamp).unwrap().data).unwrap();
    assert!((three[9] - 0.488603).abs() < 1e-6, "{three:?}");
}

#[test]
fn a_vertical_crosss_chart_has_an_upright_last_face() {
    let texels = vec![0.0_f32; 12 * 16];
    let cross = Environment::from_image(Image::new(&texels, 12, 16, Channels::Grey).unwrap(), None)
        .unwrap();
    let sh = Random(1).sh(2);
    assert_eq!(sh.reconstruct(cross.chart()).face(5), sh.reconstruct(cube(4)).face(5));
}
