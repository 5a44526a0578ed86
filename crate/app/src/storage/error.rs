use emberlens_client::tr;

/// Why something could not be kept or opened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StorageError {
    FromDisk,
    MemoryOnly,
    Insecure,
    Forbidden,
    Full,
    NewerDatabase,
    NewerProject,
    InAnotherTab,
    Absent,
    Damaged,
}

impl StorageError {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::FromDisk => {
                tr!("This page was opened from a file, so nothing is stored unless you give a passphrase on the first \
                 screen. Save the project to a file before you leave.")
            }
            Self::MemoryOnly => {
                tr!("This project is kept in memory only. Save it to a file if you want it after this tab closes.")
            }
            Self::Insecure => {
                tr!("Work is not kept at an insecure (http) address. Save the project to a file before you leave.")
            }
            Self::Forbidden => {
                tr!(
                    "This browser is not letting Emberlens store anything, so your work is not kept. You can go on, and \
                 save the project to a file before you leave."
                )
            }
            Self::Full => {
                tr!("The browser's storage is full, so some of this project is not saved. You can go on, and save \
                 it to a file or free some space.")
            }
            Self::NewerDatabase => {
                tr!(
                    "A newer Emberlens has stored projects in this browser. They are untouched, and work here is not kept. \
                 Reload to get the newer one."
                )
            }
            Self::NewerProject => {
                tr!(
                    "That project was saved by a newer Emberlens, so it was left untouched. Open it with the newer one."
                )
            }
            Self::InAnotherTab => {
                tr!("That project is open in another tab. Close it there first, so that no work is lost.")
            }
            Self::Absent => tr!("That project is not in this browser. It may have been deleted."),
            Self::Damaged => tr!("That project's records cannot be read, so it was left untouched."),
        }
    }

    pub(super) fn of_exception(name: &str) -> Self {
        match name {
            "QuotaExceededError" => Self::Full,
            "VersionError" => Self::NewerDatabase,
            _ => Self::Forbidden,
        }
    }
}

impl From<idb::Error> for StorageError {
    fn from(error: idb::Error) -> Self {
        match error {
            idb::Error::DomException(exception) => Self::of_exception(&exception.name()),
            _ => Self::Forbidden,
        }
    }
}
