import java.io.FileReader;
import weka.classifiers.rules.JRip;
import weka.core.Instances;

/**
 * Arguments: a dense ARFF file whose last attributes are labels and then a fold from 0 to 4, and
 * the number of labels. Prints the seconds spent in JRip's training, and micro-F1 over the folds.
 */
public class JRipFolds {
    public static void main(String[] arguments) throws Exception {
        Instances all = new Instances(new FileReader(arguments[0]));
        int labels = Integer.parseInt(arguments[1]), foldAt = all.numAttributes() - 1;
        int fields = foldAt - labels;
        double nanoseconds = 0, both = 0, either = 0;
        for (int label = 0; label < labels; label++) {
            Instances one = new Instances(all);
            for (int column = foldAt; column >= fields; column--) {
                if (column != fields + label) one.deleteAttributeAt(column);
            }
            one.setClassIndex(fields);
            if (label == 0) new JRip().buildClassifier(one); // Warms up the compiler.
            for (int fold = 0; fold < 5; fold++) {
                Instances train = new Instances(one, 0), test = new Instances(one, 0);
                for (int row = 0; row < one.numInstances(); row++) {
                    (all.instance(row).value(foldAt) == fold ? test : train).add(one.instance(row));
                }
                JRip rules = new JRip();
                long start = System.nanoTime();
                rules.buildClassifier(train);
                nanoseconds += System.nanoTime() - start;
                for (int row = 0; row < test.numInstances(); row++) {
                    double said = rules.classifyInstance(test.instance(row));
                    both += said * test.instance(row).classValue();
                    either += said + test.instance(row).classValue();
                }
            }
        }
        System.out.println(nanoseconds / 1e9 + " " + 2 * both / either);
    }
}
