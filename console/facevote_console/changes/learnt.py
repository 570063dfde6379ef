"""Changes to what doors have learnt of someone, and to whether they may."""

from facevote_console.changes.kind import Kind

LEARNT_FORGOTTEN = Kind("learnt-forgotten", "forgot what was learnt of {person}")
LEARNING_DECLINED = Kind("learning-declined", "stopped doors from learning the face of {person}")
LEARNING_ALLOWED = Kind("learning-allowed", "let doors learn the face of {person}")
