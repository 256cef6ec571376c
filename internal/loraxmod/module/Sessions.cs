using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Management.Automation;

namespace LoraxMod.Cmdlets
{
    // A parser with a name, which counts what it has parsed.
    public sealed class ParserSession
    {
        readonly object counting = new object();

        internal ParserSession(string sessionId, Parser parser)
        {
            SessionId = sessionId;
            Parser = parser;
            StartTime = DateTime.UtcNow;
            Errors = new List<string>();
        }

        public Parser Parser { get; private set; }
        public string Language { get { return Parser.LanguageName; } }
        public DateTime StartTime { get; private set; }
        public int FilesProcessed { get; set; }
        public List<string> Errors { get; private set; }
        public TimeSpan Duration { get { return DateTime.UtcNow - StartTime; } }
        public string SessionId { get; private set; }

        public void RecordError(string error) { lock (counting) Errors.Add(error); }
        public void IncrementFilesProcessed() { lock (counting) FilesProcessed++; }
    }

    // The work of the three session commands, which report as Commands does. Every runspace
    // of the process sees the same sessions, so ForEach-Object -Parallel can use one.
    public static class SessionCommands
    {
        static readonly ConcurrentDictionary<string, ParserSession> Sessions = new ConcurrentDictionary<string, ParserSession>();

        public static object Start(PSCmdlet command, string sessionId, string language, string schemaPath)
        {
            if (!Sessions.ContainsKey(sessionId))
            {
                var parser = Commands.Attempt(command, "SessionStartFailed", sessionId, () => Parser.Checked(language, schemaPath)) as Parser;
                if (parser == null) return Commands.Nothing;
                var session = new ParserSession(sessionId, parser);
                if (Sessions.TryAdd(sessionId, session))
                {
                    command.WriteVerbose("Started the " + language + " parser session '" + sessionId + "'.");
                    return session;
                }
            }
            command.WriteWarning("Session '" + sessionId + "' already exists. End it with Stop-LoraxParserSession, or choose another id.");
            return Commands.Nothing;
        }

        public static object Parse(PSCmdlet command, string sessionId, string code, string filePath, bool recurse, bool onlyWarn)
        {
            ParserSession session;
            if (!Sessions.TryGetValue(sessionId, out session))
            {
                var missing = new InvalidOperationException("Session '" + sessionId + "' not found: Start-LoraxParserSession starts one.");
                command.WriteError(new ErrorRecord(missing, "SessionNotFound", ErrorCategory.ObjectNotFound, sessionId));
                return Commands.Nothing;
            }
            return Commands.Attempt(() =>
            {
                ExtractedNode root = session.Parser.ExtractAll(Commands.TreeOf(command, session.Parser, code, filePath), recurse);
                session.IncrementFilesProcessed();
                return root;
            }, failure =>
            {
                string message = Commands.SourceOf(command, "code", filePath) + ": " + failure.Message;
                session.RecordError(message);
                if (onlyWarn) command.WriteWarning("Parse failed: " + message);
                else command.WriteError(new ErrorRecord(failure, "ParseFailed", ErrorCategory.InvalidOperation, Commands.SourceOf(command, code, filePath)));
            });
        }

        // Returns the session that it has ended, or null.
        public static ParserSession Stop(PSCmdlet command, string sessionId)
        {
            ParserSession session;
            if (!Sessions.TryRemove(sessionId, out session))
            {
                command.WriteWarning("Session '" + sessionId + "' not found, so there is nothing to stop.");
                return null;
            }
            session.Parser.Dispose();
            command.WriteVerbose("Stopped the parser session '" + sessionId + "'.");
            return session;
        }
    }
}
