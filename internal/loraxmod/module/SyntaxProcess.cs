using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace LoraxMod
{
    // A running `paddock-syntax serve`, whose help describes the protocol.
    //
    // Starting it costs far more than parsing a small source, so one process is kept
    // between requests. A command calls EndIdle when its pipeline is done. A pipeline that
    // is stopped never gets there, so the process is also ended after a second without work.
    public sealed class SyntaxProcess
    {
        const int IdleMilliseconds = 1000;

        // A thread takes the process out of here to use it, so runspaces never share one.
        static SyntaxProcess idle;
        static readonly Timer IdleTimer = new Timer(state => EndIdle());

        readonly Process process;
        readonly Stream requests;
        readonly Stream replies;
        readonly Task<string> errorOutput;

        SyntaxProcess()
        {
            string program = SyntaxProgram.Find();
            process = Process.Start(new ProcessStartInfo(program, "serve")
            {
                UseShellExecute = false,
                CreateNoWindow = true,
                RedirectStandardInput = true,
                RedirectStandardOutput = true,
                RedirectStandardError = true,
                StandardErrorEncoding = Encoding.UTF8,
                WorkingDirectory = Path.GetDirectoryName(program), // Windows cannot delete a folder that is in use
            });
            requests = process.StandardInput.BaseStream;
            replies = new BufferedStream(process.StandardOutput.BaseStream);
            errorOutput = process.StandardError.ReadToEndAsync();
        }

        public static void EndIdle() { SetIdle(null); }

        static void SetIdle(SyntaxProcess next)
        {
            SyntaxProcess previous = Interlocked.Exchange(ref idle, next);
            if (previous != null) previous.End();
            if (next != null) IdleTimer.Change(IdleMilliseconds, Timeout.Infinite);
        }

        // Returns the reply's body, or throws the failure that it reports.
        internal static byte[] Ask(Request request)
        {
            SyntaxProcess server = Interlocked.Exchange(ref idle, null);
            if (server != null && server.process.HasExited)
            {
                server.End();
                server = null;
            }
            server = server ?? new SyntaxProcess();
            Reply reply;
            try
            {
                reply = Interruptible.Run(() => server.Exchange(request));
            }
            catch
            {
                server.End();
                throw;
            }
            SetIdle(server);
            if (reply.Failed) throw new InvalidOperationException(Encoding.UTF8.GetString(reply.Body));
            return reply.Body;
        }

        sealed class Reply
        {
            public bool Failed;
            public byte[] Body;
        }

        Reply Exchange(Request request)
        {
            try
            {
                byte[] line = request.ToLine();
                requests.Write(line, 0, line.Length);
                requests.Flush();
                return ReadReply();
            }
            catch (IOException broken)
            {
                process.WaitForExit();
                string firstLine = errorOutput.Result.Trim().Split('\n')[0];
                throw new IOException(("paddock-syntax ended with exit code " + process.ExitCode + " before it replied. " + firstLine).Trim(), broken);
            }
        }

        Reply ReadReply()
        {
            var header = new StringBuilder();
            for (int next = replies.ReadByte(); next != '\n'; next = replies.ReadByte())
            {
                if (next < 0) throw new EndOfStreamException();
                header.Append((char)next);
            }
            string[] words = header.ToString().Split(' ');
            int length;
            if (words.Length != 2 || !int.TryParse(words[1], NumberStyles.None, CultureInfo.InvariantCulture, out length))
            {
                throw new InvalidDataException("paddock-syntax gave a reply that this module cannot read: " + header);
            }
            byte[] body = new BinaryReader(replies).ReadBytes(length);
            if (body.Length < length) throw new EndOfStreamException();
            return new Reply { Failed = words[0] != "ok", Body = body };
        }

        void End()
        {
            try
            {
                process.Kill();
                process.WaitForExit();
            }
            catch (InvalidOperationException) { } // It has ended already.
            catch (System.ComponentModel.Win32Exception) { } // It is ending by itself.
            // Process.Dispose leaves open the pipes that were handed out.
            try { requests.Dispose(); }
            catch (IOException) { } // Part of a request was still unsent.
            process.StandardOutput.Dispose();
            process.StandardError.Dispose();
            process.Dispose();
        }
    }
}
