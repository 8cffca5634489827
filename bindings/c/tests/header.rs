//! The header that is kept in the repository is the one that the code gives.

#[test]
fn the_header_is_up_to_date() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let header =
        cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap();
    assert!(!header.write_to_file("include/shproj.h"), "it has been written anew; commit it");
}
