package io.ringcall.internal.shm;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.ringcall.internal.config.Settings;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Who may open a server's socket and rings: its user, and perhaps one group. It blocks. */
record FileAccess(@Nullable GroupPrincipal group) {
  /** How every file starts. */
  static final FileAttribute<Set<PosixFilePermission>> OWNER_ONLY =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

  static FileAccess of(Settings settings) throws IOException {
    String name = settings.find(ShmOptions.GROUP).orElse(null);
    if (name == null) {
      return new FileAccess(null);
    }
    try {
      return new FileAccess(
          FileSystems.getDefault()
              .getUserPrincipalLookupService()
              .lookupPrincipalByGroupName(name));
    } catch (UserPrincipalNotFoundException e) {
      throw new UnusableException(
          "option group cannot be '" + name + "': it takes the name or number of a Unix group");
    }
  }

  void grant(Path path) throws IOException {
    if (group != null) {
      try {
        Files.setAttribute(path, "posix:group", group, NOFOLLOW_LINKS);
      } catch (FileSystemException e) {
        throw new IOException(
            "could not give %s to group %s (%s); option group takes one of this user's groups"
                .formatted(path, group.getName(), e.getReason()),
            e);
      }
    }
    setMode(
        path, group == null ? OWNER_ONLY.value() : PosixFilePermissions.fromString("rw-rw----"));
  }

  static void setMode(Path path, Set<PosixFilePermission> mode) throws IOException {
    // The JDK cannot set a socket's mode without following links, so look first.
    if (Files.isSymbolicLink(path)) {
      throw new IOException(path + " was replaced by a symbolic link");
    }
    Files.setPosixFilePermissions(path, mode);
  }
}
