//! One run of a built solution on one case: what each kind of case is judged with.

use crate::build::Builder;
use crate::model::Task;
use crate::os::Scratch;
use crate::run::Runner;

pub struct Attempt<'a> {
    pub builder: &'a Builder,
    pub runner: &'a dyn Runner,
    pub task: &'a Task,
    /// A folder for a checker's messages.
    pub feedback: &'a mut Scratch,
}

impl Attempt<'_> {
    /// This attempt with another task, such as the same case with an answer added.
    pub fn with_task<'b>(&'b mut self, task: &'b Task) -> Attempt<'b> {
        Attempt {
            task,
            feedback: self.feedback,
            ..*self
        }
    }
}
