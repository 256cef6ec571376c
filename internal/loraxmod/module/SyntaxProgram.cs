using System;
using System.Collections.Generic;
using System.IO;
using System.Management.Automation;

namespace LoraxMod
{
    // Finds the file of paddock-syntax.
    public static class SyntaxProgram
    {
        const int MaxLinks = 40;
        static readonly string Extension = Path.DirectorySeparatorChar == '\\' ? ".exe" : "";

        // The file of the Paddock that installed this module. It may be empty.
        public static string PaddockPath { get; set; }

        public static string Find()
        {
            foreach (string folder in Folders())
            {
                string program = Path.Combine(folder, "paddock-syntax" + Extension);
                if (File.Exists(FollowLinks(program))) return program;
            }
            string paddock = string.IsNullOrEmpty(PaddockPath) ? "paddock" : PaddockPath;
            throw new FileNotFoundException("LoraxMod needs the program paddock-syntax, which is neither beside " + paddock +
                " nor on PATH. Copy it there from Paddock's archive, or run make install.");
        }

        // The last folders are for an upgrade that has removed the folder of PaddockPath,
        // and has put on PATH only a link to the new paddock.
        static IEnumerable<string> Folders()
        {
            if (!string.IsNullOrEmpty(PaddockPath)) yield return Path.GetDirectoryName(PaddockPath);
            foreach (string folder in FoldersOnPath()) yield return folder;
            foreach (string folder in FoldersOnPath())
            {
                yield return Path.GetDirectoryName(FollowLinks(Path.Combine(folder, "paddock" + Extension)));
            }
        }

        // A relative entry is left out, or the project that is being read could supply the program.
        static IEnumerable<string> FoldersOnPath()
        {
            foreach (string entry in (Environment.GetEnvironmentVariable("PATH") ?? "").Split(Path.PathSeparator))
            {
                string folder = entry.Trim('"');
                if (folder.IndexOfAny(Path.GetInvalidPathChars()) < 0 && Path.IsPathRooted(folder)) yield return folder;
            }
        }

        static string FollowLinks(string path)
        {
            for (int links = 0; links < MaxLinks && File.Exists(path); links++)
            {
                // PowerShell adds this property. The .NET of Windows PowerShell cannot read a link.
                PSPropertyInfo property = PSObject.AsPSObject(new FileInfo(path)).Properties["Target"];
                string target = property == null ? null : LanguagePrimitives.ConvertTo<string>(property.Value);
                if (string.IsNullOrEmpty(target)) break;
                path = Path.Combine(Path.GetDirectoryName(path), target);
            }
            return path;
        }
    }
}
