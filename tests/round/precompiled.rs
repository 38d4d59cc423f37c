//! With a precompiled header, the program is the one that the compiler would make without it.

use std::fs;

use predicates::str::contains;

use crate::support::{Folder, Needing};

pub const ALL: &[Needing] = &[
    ("precompiling_changes_no_byte_with_gcc", "g++", || {
        same_bytes("g++")
    }),
    ("precompiling_changes_no_byte_with_clang", "clang++", || {
        same_bytes("clang++")
    }),
    ("a_precompiled_header_is_never_stale", "g++", never_stale),
    ("the_whole_library_is_precompiled", "g++", whole_library),
];

/// With a cache of its own, and a compiler that notes its arguments in `calls`.
struct Project(Folder);

impl Project {
    fn new(compiler: &str) -> Self {
        // With a linker flag of its own, the command keeps the usual linker.
        let build = format!(
            "./noting-{compiler} -O2 -Ilib -s -Wl,--build-id=none -o {{binary}} {{sources}}"
        );
        let folder = Folder::with(&[("judge.toml", &format!("languages.cpp.build = '{build}'"))]);
        let script = format!("#!/bin/sh\necho \"$@\" >&9\nexec {compiler} \"$@\"");
        let log = format!("#!/bin/sh\nexec 9>>{}", folder.path("calls").display());
        folder.write(
            &format!("noting-{compiler}"),
            script.replace("#!/bin/sh", &log),
        );
        Self(folder)
    }

    fn judge(&self, arguments: &str) -> assert_cmd::assert::Assert {
        self.0.write("calls", "");
        let mut judge = self.0.judge(arguments);
        judge.env("XDG_CACHE_HOME", self.0.path(".cache")).assert()
    }

    fn used_header(&self) -> bool {
        self.0
            .read("calls")
            .lines()
            .any(|call| call.contains("-include") && !call.contains("-E"))
    }
}

fn same_bytes(compiler: &str) {
    let project = Project::new(compiler);
    let start = "#pragma GCC optimize(\"Ofast,unroll-loops\")\n#define _GLIBCXX_ASSERTIONS\n#define NDEBUG\n\
                 #include <cassert>\n#include <vector>\n#include <numeric>\n#include \"mine.h\"\n#define int long long\n\
                 #if defined(__AVX2__) || defined(__FAST_MATH__) || __FINITE_MATH_ONLY__\nint marker = 1;\n#endif\n";
    let target = if cfg!(target_arch = "x86_64") {
        "#pragma GCC target(\"avx2\")\n"
    } else {
        ""
    };
    project.0.write("mine.h", "const char* header = __FILE__;");
    let mut executable = Vec::new();
    for number in 0..3 {
        let main = format!(
            "signed main(signed n, char**) {{ std::vector<int> a(n, {number}); assert(0); __builtin_printf(__FILE__ \"%d\", __LINE__); return std::accumulate(a.begin(), a.end(), a[n - 1]); }}"
        );
        project.0.write("a.cpp", format!("{target}{start}{main}"));
        let built = project.judge("build a.cpp").success();
        assert_eq!(project.used_header(), number == 2);
        let command = shlex::split(str::from_utf8(&built.get_output().stdout).unwrap());
        executable = fs::read(&command.unwrap()[0]).unwrap();
    }
    let mut plain = project.0.program(compiler);
    plain.args(["-O2", "-s", "-Wl,--build-id=none", "-o", "plain", "a.cpp"]);
    assert!(plain.output().unwrap().status.success());
    assert!(executable == fs::read(project.0.path("plain")).unwrap());
}

fn whole_library() {
    let project = Project::new("g++");
    project.0.write(
        "judge.toml",
        project
            .0
            .read("judge.toml")
            .replace("-O2", "-O2 -std=gnu++23 -pthread"),
    );
    for number in [1, 2] {
        let source = format!("#include <bits/stdc++.h>\nint main() {{ return {number}; }}");
        project.0.write("a.cpp", source);
        project.judge("build a.cpp").success();
    }
    assert!(project.used_header());
}

fn never_stale() {
    let project = Project::new("g++");
    let save = |number: u8| {
        project.0.write(
            "a.cpp",
            format!("#include <bits/mine.h>\nint main() {{ return N + {number}; }}"),
        )
    };
    let header = |number: u8| {
        project.0.write(
            "lib/bits/mine.h",
            format!("#ifndef MINE\n#define MINE\nconst int N = {number};\n#endif"),
        )
    };
    header(10);
    save(1);
    project.judge("run a.cpp").code(11);
    save(2);
    project.judge("run a.cpp").code(12);
    assert!(project.used_header());
    project.judge("run a.cpp").code(12);
    assert_eq!(project.0.read("calls"), "");
    header(20);
    project.judge("run a.cpp").code(22);

    project
        .0
        .write("a.cpp", "#include <bits/mine.h>\nint main() { oops }");
    project
        .judge("run a.cpp")
        .code(1)
        .stderr(contains("a.cpp:2"));

    // Read twice, this header would give another number.
    project.0.write(
        "lib/bits/mine.h",
        "#ifdef N\n#undef N\n#define N 40\n#else\n#define N 30\n#endif",
    );
    for number in [3, 4] {
        save(number);
        project.judge("run a.cpp").code(30 + i32::from(number));
    }
}
