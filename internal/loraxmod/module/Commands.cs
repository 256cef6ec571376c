using System;
using System.Linq;
using System.Management.Automation;

namespace LoraxMod
{
    // The work of the commands that need no session. Each method returns the command's output,
    // or reports a failure as a non-terminating error and returns nothing. The catching is
    // done here because a catch in PowerShell would put each failure in $Error twice.
    public static class Commands
    {
        internal static readonly object[] Nothing = new object[0];
        static Json languages;

        static Json Languages { get { return languages ?? (languages = Json.Parse(SyntaxProcess.Ask(new Request("languages")))); } }

        public static object ConvertToTree(PSCmdlet command, string language, string schemaPath, string code, string filePath, bool recurse)
        {
            return Attempt(command, "ParseFailed", SourceOf(command, code, filePath), () =>
            {
                var parser = new Parser(language, schemaPath);
                return parser.ExtractAll(TreeOf(command, parser, code, filePath), recurse);
            });
        }

        public static object FindNodes(PSCmdlet command, string language, string schemaPath, string code, string filePath, string[] nodeTypes)
        {
            return Attempt(command, "ExtractFailed", SourceOf(command, code, filePath), () =>
            {
                var parser = new Parser(language, schemaPath);
                return parser.ExtractByType(TreeOf(command, parser, code, filePath), nodeTypes);
            });
        }

        public static object FindFunctions(PSCmdlet command, string language, string schemaPath, string code, string filePath)
        {
            return FindPredefined(command, language, schemaPath, code, filePath, "functions", "Function");
        }

        public static object FindDependencies(PSCmdlet command, string language, string schemaPath, string code, string filePath)
        {
            return FindPredefined(command, language, schemaPath, code, filePath, "dependencies", "Dependency");
        }

        // list is the member of a language's description that has the types, and noun is for messages.
        static object FindPredefined(PSCmdlet command, string language, string schemaPath, string code, string filePath, string list, string noun)
        {
            string[] nodeTypes = null;
            object found = Attempt(command, noun + "ExtractFailed", SourceOf(command, code, filePath), () =>
            {
                string name = string.Equals(language, "c-sharp", StringComparison.OrdinalIgnoreCase) ? "csharp" : language;
                nodeTypes = Languages.Items
                    .Where(known => string.Equals(known["name"].Text, name, StringComparison.OrdinalIgnoreCase))
                    .SelectMany(known => known[list].Texts).ToArray();
                if (nodeTypes.Length == 0) return Nothing;
                var parser = new Parser(language, schemaPath);
                return parser.ExtractByType(TreeOf(command, parser, code, filePath), nodeTypes);
            });
            if (nodeTypes != null && nodeTypes.Length == 0)
            {
                command.WriteWarning(noun + " node types are not predefined for '" + language + "'. Name the types with Find-LoraxNode. " +
                    "Get-LoraxSchema -ListAvailableLanguages lists the languages.");
            }
            return found;
        }

        public static object Compare(PSCmdlet command, string language, string schemaPath, string oldCode, string newCode, string oldPath, string newPath, bool fullText)
        {
            return Attempt(command, "DiffFailed", language, () =>
            {
                var parser = new Parser(language, schemaPath);
                return command.ParameterSetName == "Files" ? parser.DiffFiles(oldPath, newPath, fullText) : parser.Diff(oldCode, newCode, fullText);
            });
        }

        public static object ListLanguages(PSCmdlet command, string language)
        {
            return Attempt(command, "SchemaQueryFailed", language, () =>
                Languages.Items.Select(known => known["name"].Text).ToArray());
        }

        public static object QuerySchema(PSCmdlet command, string language, string schemaPath, bool listTypes, string nodeType, bool plan)
        {
            return Attempt(command, "SchemaQueryFailed", language, () =>
            {
                SchemaReader schema = new Parser(language, schemaPath).Schema;
                if (listTypes) return schema.GetNodeTypes();
                if (string.IsNullOrEmpty(nodeType)) return schema;
                if (plan) return schema.GetExtractionPlan(nodeType);
                return schema.GetFieldNames(nodeType);
            });
        }

        internal static string SourceOf(PSCmdlet command, string code, string filePath)
        {
            return command.ParameterSetName == "File" ? filePath : code;
        }

        internal static Tree TreeOf(PSCmdlet command, Parser parser, string code, string filePath)
        {
            return command.ParameterSetName == "File" ? parser.ParseFile(filePath) : parser.Parse(code);
        }

        internal static object Attempt(PSCmdlet command, string errorId, object target, Func<object> work)
        {
            return Attempt(work, failure => command.WriteError(new ErrorRecord(failure, errorId, ErrorCategory.InvalidOperation, target)));
        }

        internal static object Attempt(Func<object> work, Action<Exception> report)
        {
            try
            {
                return work();
            }
            catch (PipelineStoppedException)
            {
                throw;
            }
            catch (Exception failure)
            {
                report(failure);
                return Nothing;
            }
        }
    }
}
