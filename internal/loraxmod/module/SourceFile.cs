using System;
using System.IO;
using System.Management.Automation;
using System.Text;

namespace LoraxMod
{
    static class SourceFile
    {
        // paddock-syntax refuses more than 16 MiB, and no character takes less than a byte.
        const int MaxLength = 16 << 20;

        // The path has no wildcards, and starts from PowerShell's location, which is not the process's.
        public static string Read(string path)
        {
            ProviderInfo provider;
            PSDriveInfo drive;
            string file = new SessionState().Path.GetUnresolvedProviderPathFromPSPath(path, out provider, out drive);
            if (provider.Name != "FileSystem") throw new IOException("'" + path + "' is not in the file system.");
            if (Directory.Exists(file)) throw new IOException("'" + file + "' is a folder, not a file.");
            return Interruptible.Run(() => ReadBounded(file));
        }

        static string ReadBounded(string file)
        {
            var text = new StringBuilder();
            var buffer = new char[1 << 14];
            // An editor or a build may have the file open for writing.
            using (var reader = new StreamReader(new FileStream(file, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete)))
            {
                for (int count = reader.Read(buffer, 0, buffer.Length); count > 0; count = reader.Read(buffer, 0, buffer.Length))
                {
                    CheckLength(text.Append(buffer, 0, count).Length, "'" + file + "'");
                }
            }
            return text.ToString();
        }

        public static void CheckLength(int length, string subject)
        {
            if (length > MaxLength) throw new InvalidOperationException(subject + " is larger than 16 MiB, which is the most that is parsed.");
        }
    }
}
