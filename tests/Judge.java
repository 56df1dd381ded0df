import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.HexFormat;
import java.util.List;
import org.antlr.v4.Tool;
import org.antlr.v4.runtime.*;
import org.antlr.v4.runtime.atn.*;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.antlr.v4.tool.Grammar;

/**
 * Each line of input has, between tabs: a grammar's path, its lexer's path or nothing, the start rule, and texts in
 * hexadecimal. Each line of output has a 1 or 0 for each text, or "refused" if ANTLR finds an error in the grammar.
 */
public class Judge {
    static final BaseErrorListener STOP = new BaseErrorListener() {
        @Override
        public void syntaxError(Recognizer<?, ?> by, Object symbol, int line, int at, String why, RecognitionException e) {
            throw new ParseCancellationException(why);
        }
    };

    /** A generated parser matches EOF in a set such as (NEWLINE | EOF), and the stock interpreter does not. */
    static class Interpreter extends ParserInterpreter {
        Interpreter(ParserInterpreter stock) {
            super("", stock.getVocabulary(), List.of(stock.getRuleNames()), stock.getATN(), stock.getTokenStream());
        }

        @Override
        protected void visitState(ATNState state) {
            Transition edge = state.transition(0);
            boolean ends = edge.getSerializationType() == Transition.SET && edge.label().contains(Token.EOF);
            if (ends && _input.LA(1) == Token.EOF) setState(edge.target.stateNumber);
            else super.visitState(state);
        }
    }

    static boolean accepts(Grammar words, Grammar grammar, String start, String text) {
        Lexer lexer = words.createLexerInterpreter(CharStreams.fromString(text));
        lexer.removeErrorListeners();
        lexer.addErrorListener(STOP);
        try {
            CommonTokenStream tokens = new CommonTokenStream(lexer);
            ParserInterpreter parser = new Interpreter(grammar.createParserInterpreter(tokens));
            parser.removeErrorListeners();
            parser.addErrorListener(STOP);
            parser.parse(grammar.getRule(start).index);
            return tokens.LA(1) == Token.EOF;
        } catch (ParseCancellationException error) {
            return false;
        }
    }

    static String verdicts(String[] fields) {
        Tool tool = new Tool(new String[] {"-encoding", "UTF-8", "-lib", Path.of(fields[0]).getParent().toString()});
        Grammar words = fields[1].isEmpty() ? null : tool.loadGrammar(fields[1]);
        Grammar grammar = tool.createGrammar(tool.parseGrammar(fields[0]));
        grammar.fileName = fields[0];
        if (words != null) {
            grammar.ast.getOptions().remove("tokenVocab");
            grammar.importVocab(words);
        }
        tool.process(grammar, false);
        if (tool.getNumErrors() > 0) return "refused";
        StringBuilder line = new StringBuilder();
        for (int at = 3; at < fields.length; at++) {
            String text = new String(HexFormat.of().parseHex(fields[at]), StandardCharsets.UTF_8);
            line.append(accepts(words == null ? grammar : words, grammar, fields[2], text) ? 1 : 0);
        }
        return line.toString();
    }

    public static void main(String[] arguments) throws Exception {
        new String(System.in.readAllBytes(), StandardCharsets.UTF_8).lines()
            .forEach(line -> System.out.println(verdicts(line.split("\t", -1))));
    }
}
