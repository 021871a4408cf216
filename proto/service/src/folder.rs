//! Where a data folder is, and who may open what is put in it.
//!
//! A folder is its owner's alone, unless it is **shared**: setgid and open to its group, as the packages make theirs.
//! What anyone makes in a shared folder is the whole group's, so that a member's command and the service get along.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::Context;

const SHARED_BITS: u32 = 0o2070;
const SHARED_FOLDER: u32 = 0o2770;

/// `name` in `$XDG_DATA_HOME`, or in `~/.local/share`.
pub fn personal(name: &str) -> anyhow::Result<PathBuf> {
    let xdg = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let data = xdg.or_else(|| Some(std::env::home_dir()?.join(".local/share")));
    Ok(data.context("there is no home folder; give --data-dir")?.join(name))
}

/// The folder of `program`'s package, if that is installed. It is an error to be outside the `group` that shares it.
pub fn packaged(program: &str, group: &str) -> anyhow::Result<Option<PathBuf>> {
    let path = Path::new("/var/lib").join(program);
    match fs::read_dir(&path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => anyhow::bail!(
            "{} is for the group {group}: use sudo, or run `sudo adduser $USER {group}` and log in again",
            path.display()
        ),
        found => Ok(found.ok().map(|_| path)),
    }
}

pub fn is_shared(folder: &Path) -> bool {
    mode(folder).is_some_and(|mode| mode & SHARED_BITS == SHARED_BITS)
}

/// With any folders above it that are missing.
pub fn create(folder: &Path) -> io::Result<()> {
    let missing = folder.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.is_dir());
    for folder in missing.collect::<Vec<_>>().into_iter().rev() {
        let shared = is_in_shared(folder);
        match DirBuilder::new().mode(if shared { 0o770 } else { 0o700 }).create(folder) {
            Err(_) if folder.is_dir() => continue,
            made => made?,
        }
        // Only to undo a umask: the units forbid setting this bit, which their folders inherit.
        if shared && mode(folder) != Some(SHARED_FOLDER) {
            File::open(folder)?.set_permissions(Permissions::from_mode(SHARED_FOLDER))?;
        }
    }
    Ok(())
}

/// Fails if anything has that name, so that it never writes through a link.
pub fn create_file(path: &Path) -> io::Result<File> {
    let file = File::options().append(true).create_new(true).mode(0o600).open(path)?;
    share(&file, path).map(|()| file)
}

/// Opens a private `file` to the group, if `path` is in a shared folder.
pub fn share(file: &File, path: &Path) -> io::Result<()> {
    if is_in_shared(path) { file.set_permissions(Permissions::from_mode(0o660)) } else { Ok(()) }
}

/// Makes the file if need be.
pub fn open_to_append(path: &Path) -> io::Result<File> {
    match create_file(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => File::options().append(true).open(path),
        made => made,
    }
}

fn is_in_shared(path: &Path) -> bool {
    std::path::absolute(path).is_ok_and(|path| path.parent().is_some_and(is_shared))
}

fn mode(path: &Path) -> Option<u32> {
    fs::metadata(path).ok().map(|about| about.permissions().mode() & 0o7777)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn modes_inside(top_mode: u32) -> [Option<u32>; 3] {
        let top = tempfile::tempdir().unwrap();
        fs::set_permissions(top.path(), Permissions::from_mode(top_mode)).unwrap();
        let [outer, inner, file] = ["a", "a/b", "a/b/file"].map(|name| top.path().join(name));
        create(&inner).unwrap();
        open_to_append(&file).unwrap();
        [outer, inner, file].map(|path| mode(&path))
    }

    #[test]
    fn only_a_folder_that_is_setgid_and_open_to_its_group_shares_what_is_made_in_it() {
        assert_eq!(modes_inside(0o2770), [0o2770, 0o2770, 0o660].map(Some));
        for private in [0o700, 0o777, 0o2750] {
            assert_eq!(modes_inside(private).map(|mode| mode.unwrap() & 0o777), [0o700, 0o700, 0o600]);
        }
    }

    #[test]
    fn a_new_file_is_never_a_link_to_another() {
        let top = tempfile::tempdir().unwrap();
        let [link, target] = ["link", "target"].map(|name| top.path().join(name));
        std::os::unix::fs::symlink(&target, &link).unwrap();
        assert!(create_file(&link).is_err() && open_to_append(&link).is_err() && !target.exists());
    }
}
