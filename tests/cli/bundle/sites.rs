//! What a site changes in a Rust bundle.

use super::*;

#[test]
fn the_site_gives_the_crates_the_edition_and_the_cfg() {
    let main = r#"fn main() { let dyn = base::SIX + cfg!(there) as u8; println!("{}", dyn); }"#;
    let folder = workspace(
        "[dependencies]\nbase = { path = \"base\" }",
        "7",
        &[
            ("a/main.rs", &main.replace("dyn", "sum")),
            ("base/Cargo.toml", &manifest("base", "2021", "")),
            ("base/src/lib.rs", "pub const SIX: u8 = 6;"),
        ],
    );
    let site = "site = 'mine'\n[sites.mine]\ncrates = ['base', 'unused']\nrust_cfg = ['there']\n";
    folder.write("judge.toml", site);
    assert!(!Bundled::of(&folder, "").text.contains("= 6"));

    folder.write("judge.toml", format!("{site}editions = ['2024']"));
    folder.write("problems/a/main.rs", main.replace("dyn", "gen"));
    let refused = folder.judge("bundle a").assert().code(1);
    refused.stderr(contains("does not compile as edition 2024"));
}

#[test]
fn a_loose_file_is_bundled_with_its_modules_and_its_projects_library() {
    let folder = flat(
        "7",
        &[
            (
                "A.rs",
                "mod six; fn main() { println!(\"{}\", six::N + kit::ONE); }",
            ),
            ("six.rs", "pub const N: u8 = 6;"),
            ("Cargo.toml", &manifest("kit", "2021", "[workspace]")),
            ("src/lib.rs", "pub const ONE: u8 = 1;"),
        ],
    );
    assert_eq!(
        Bundled::of_target(&folder, "A.rs").modules(),
        "crate::six, kit"
    );
}
