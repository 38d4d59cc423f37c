//! The report as JUnit XML, which CI services show.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::failure::{self, Hints};
use super::{Reporter, print, style};
use crate::model::text::{escape, escape_line};
use crate::model::{Outcome, Suite, Task, Verdict};

/// One `<testcase>`.
pub struct Test {
    pub suite: String,
    pub name: String,
    pub seconds: f64,
    pub fault: Option<Fault>,
}

pub struct Fault {
    /// `failure`, `error` or `skipped`.
    pub element: &'static str,
    pub kind: &'static str,
    pub message: String,
    /// Already escaped, as all text for a terminal is.
    pub details: String,
}

impl Test {
    pub fn skipped(suite: &str, name: &str, reason: &str) -> Self {
        Self {
            suite: suite.to_owned(),
            name: name.to_owned(),
            seconds: 0.0,
            fault: Some(Fault {
                element: "skipped",
                kind: "",
                message: reason.to_owned(),
                details: String::new(),
            }),
        }
    }
}

pub struct Junit {
    hints: Hints,
    tests: Vec<Test>,
}

impl Junit {
    pub fn new(hints: Hints) -> Self {
        let tests = Vec::new();
        Self { hints, tests }
    }
}

impl Reporter for Junit {
    fn case(&mut self, suite: &Suite, task: &Task, outcome: &Outcome) {
        let fault = || Fault {
            element: if outcome.verdict == Verdict::JudgeError {
                "error"
            } else {
                "failure"
            },
            kind: outcome.verdict.code(),
            message: outcome.message.clone(),
            details: failure::describe(
                &suite.name_of(&task.case),
                &task.case,
                outcome,
                &self.hints,
            ),
        };
        self.tests.push(Test {
            suite: suite.problem.clone(),
            name: task.case.name.clone(),
            seconds: outcome.usage.wall.as_secs_f64(),
            fault: (!outcome.passed()).then(fault),
        });
    }

    fn finish(&mut self, suites: &[Suite]) {
        for suite in suites {
            let skipped = |case: &String| {
                Test::skipped(&suite.problem, case, "only for the problem's own binary")
            };
            self.tests.extend(suite.left_out.iter().map(skipped));
        }
        print_document(&self.tests);
    }
}

/// A document whose one test stands for the set-up that failed.
pub fn print_error(message: &str) {
    print_document(&[Test {
        suite: "judge".to_owned(),
        name: "set-up".to_owned(),
        seconds: 0.0,
        fault: Some(Fault {
            element: "error",
            kind: "",
            message: message.lines().next().unwrap_or_default().to_owned(),
            details: escape(message.as_bytes()),
        }),
    }]);
}

/// Tests of one suite have to stand together.
pub fn print_document(tests: &[Test]) {
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_document(&mut writer, tests).expect("writing to memory cannot fail");
    print(&(String::from_utf8_lossy(&writer.into_inner()) + "\n"));
}

fn write_document(writer: &mut Writer<Vec<u8>>, tests: &[Test]) -> io::Result<()> {
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    write_group(writer, "testsuites", "judge", tests, |writer| {
        tests
            .chunk_by(|a, b| a.suite == b.suite)
            .try_for_each(|tests| {
                write_group(writer, "testsuite", &tests[0].suite, tests, |writer| {
                    tests.iter().try_for_each(|test| write_test(writer, test))
                })
            })
    })
}

fn write_group(
    writer: &mut Writer<Vec<u8>>,
    element: &str,
    name: &str,
    tests: &[Test],
    content: impl FnOnce(&mut Writer<Vec<u8>>) -> io::Result<()>,
) -> io::Result<()> {
    let count = |element| {
        let faults = tests.iter().filter_map(|test| test.fault.as_ref());
        faults
            .filter(|fault| fault.element == element)
            .count()
            .to_string()
    };
    let seconds: f64 = tests.iter().map(|test| test.seconds).sum();
    (writer.create_element(element))
        .with_attribute(("name", &*escape_line(name.as_bytes())))
        .with_attribute(("tests", &*tests.len().to_string()))
        .with_attribute(("failures", &*count("failure")))
        .with_attribute(("errors", &*count("error")))
        .with_attribute(("skipped", &*count("skipped")))
        .with_attribute(("time", &*format!("{seconds:.6}")))
        .write_inner_content(content)?;
    Ok(())
}

fn write_test(writer: &mut Writer<Vec<u8>>, test: &Test) -> io::Result<()> {
    let element = (writer.create_element("testcase"))
        .with_attribute(("name", &*escape_line(test.name.as_bytes())))
        .with_attribute(("classname", &*escape_line(test.suite.as_bytes())))
        .with_attribute(("time", &*format!("{:.6}", test.seconds)));
    let Some(fault) = &test.fault else {
        return element.write_empty().map(drop);
    };
    element.write_inner_content(|writer| {
        (writer.create_element(fault.element))
            .with_attributes((!fault.kind.is_empty()).then_some(("type", fault.kind)))
            .with_attribute(("message", &*escape_line(fault.message.as_bytes())))
            .write_text_content(BytesText::new(&style::plain(&fault.details)))
            .map(drop)
    })?;
    Ok(())
}
