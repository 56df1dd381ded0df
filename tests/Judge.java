import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.HexFormat;
import org.antlr.v4.Tool;
import org.antlr.v4.runtime.*;
import org.antlr.v4.tool.Grammar;

/** For each folder, prints a 1 or 0 for each line of `strings` (in hexadecimal) under Learned.g4. */
public class Judge {
    public static void main(String[] folders) throws Exception {
        for (String folder : folders) {
            Tool tool = new Tool(new String[] {"-encoding", "UTF-8"});
            Grammar grammar = tool.loadGrammar(folder + "/Learned.g4");
            if (tool.getNumErrors() > 0) System.exit(1);
            for (String line : Files.readAllLines(Path.of(folder, "strings"))) {
                String text = new String(HexFormat.of().parseHex(line), StandardCharsets.UTF_8);
                Lexer lexer = grammar.createLexerInterpreter(CharStreams.fromString(text));
                ParserInterpreter parser = grammar.createParserInterpreter(new CommonTokenStream(lexer));
                parser.removeErrorListeners();
                parser.parse(grammar.getRule("start").index);
                System.out.print(parser.getNumberOfSyntaxErrors() == 0 ? 1 : 0);
            }
            System.out.println();
        }
    }
}
