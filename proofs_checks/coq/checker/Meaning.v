(* From a formula as written to the kernel's form of it. *)

From Bounds Require Export Syntax.

Definition quotient a b :=
  match b with
  | Num d => if Qeq_bool d 0 then Bin Mul a (Bin Pow b (integer (-1)))
             else match a with Num n => Num (Qred (n / d)) | _ => Bin Mul a (Num (Qred (/ d))) end
  | _ => Bin Mul a (Bin Pow b (integer (-1)))
  end.

Lemma value_reduced q : Q2R (Qred q) = Q2R q.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Lemma eval_quotient p s a b : eval p s (quotient a b) = eval p s a / eval p s b.
Proof.
  assert (eval p s (Bin Mul a (Bin Pow b (integer (-1)))) = eval p s a / eval p s b)
    by (unfold Rdiv; now rewrite <- power_to_minus_one).
  destruct b; auto. unfold quotient. destruct Qeq_bool eqn:nonzero; auto. apply Qeq_bool_neq in nonzero.
  destruct a; cbn [eval of_binary]; now rewrite !numeral_value, value_reduced, ?Q2R_div, ?Q2R_inv.
Qed.

Definition core_unary f a :=
  let odd := minus (Un Exp a) (Un Exp (negative a)) in
  let even := Bin Add (Un Exp a) (Un Exp (negative a)) in
  match f with
  | Neg => negative a
  | Sqrt => Bin Pow a (Num (1 # 2))
  | Log2 => quotient (Un Ln a) (Un Ln (integer 2))
  | Tan => quotient (Un Sin a) (Un Cos a)
  | Sinh => quotient odd (integer 2)
  | Cosh => quotient even (integer 2)
  | Tanh => quotient odd even
  | Raise n => Bin Pow a (integer (Z.of_nat n))
  | _ => Un f a
  end.

Lemma eval_core_unary p s f a : eval p s (core_unary f a) = of_unary f (eval p s a).
Proof.
  destruct f; unfold core_unary; rewrite ?eval_quotient, ?eval_minus; simpl; rewrite ?eval_negative; try easy.
  - rewrite <- power_to_half. f_equal. unfold numeral, Q2R. simpl. lra.
  - unfold tanh, sinh, cosh. pose proof (exp_pos (eval p s a)). pose proof (exp_pos (- eval p s a)). field. lra.
  - apply power_to_natural.
Qed.

Fixpoint core t :=
  match t with
  | Num q => Num (Qred q)
  | Un f a => core_unary f (core a)
  | Bin Sub a b => Bin Add (core a) (negative (core b))
  | Bin Div a b => quotient (core a) (core b)
  | Bin f a b => Bin f (core a) (core b)
  | Sum body low high => Sum (core body) (core low) (core high)
  | _ => t
  end.

Lemma eval_core p t : forall s, eval p s (core t) = eval p s t.
Proof.
  induction t; intro s; cbn [core]; try easy.
  - cbn [eval]. now rewrite !numeral_value, value_reduced.
  - now rewrite eval_core_unary, IHt.
  - destruct f; rewrite ?eval_quotient; simpl; now rewrite ?eval_negative, IHt1, IHt2.
  - simpl. rewrite IHt2, IHt3. now apply sum_equal.
Qed.

Definition above a b := Sign Positive (minus a b).
Definition at_least a b := Sign Nonnegative (minus a b).
Definition equal a b := Sign Zero (minus a b).

Definition compared r a b :=
  match r with
  | Less => above b a | AtMost => at_least b a | Equal => equal a b | AtLeast => at_least a b | Greater => above a b
  | Unequal => Or (above a b) (Or (above b a) Bottom)
  end.

Fixpoint meaning f :=
  match f with
  | Rel r a b => compared r (core a) (core b)
  | Whole t => equal (Un Floor (core t)) (core t)
  | And f g => And (meaning f) (meaning g)
  | Or f g => Or (meaning f) (meaning g)
  | Not f => Not (meaning f)
  | All body low high => All (meaning body) (core low) (core high)
  | _ => f
  end.

Lemma holds_meaning p f : forall s, holds p s (meaning f) <-> holds p s f.
Proof.
  induction f; intro; try destruct r; simpl; rewrite ?eval_minus; simpl;
    rewrite ?eval_core, ?IHf1, ?IHf2, ?IHf; unfold whole; try tauto; try lra.
  split; intros each i inside; apply IHf; auto.
Qed.

(* Whether g follows from f by no more than the grouping, order and repetition of parts. *)
Fixpoint follows depth f g :=
  match depth with
  | O => false
  | S depth =>
    alike f g |||
    match g with Top => true | And g h => follows depth f g &&& follows depth f h | _ =>
    match f with Bottom => true | Or e f => follows depth e g &&& follows depth f g | _ =>
      match f with And e f => follows depth e g ||| follows depth f g | _ => false end |||
      match f, g with
      | _, Or g h => follows depth f g ||| follows depth f h
      | Not f, Not g => follows depth g f
      | All f a b, All g c d => same a c &&& same b d &&& follows depth f g
      | _, _ => false
      end
    end end
  end.

Lemma follows_holds depth p : forall f g s, follows depth f g = true -> holds p s f -> holds p s g.
Proof.
  induction depth as [| depth IH]; [discriminate |]. intros f g s H. simpl in H.
  destruct (alike f g) eqn:equal; [now equated |].
  clear equal. destruct f, g; try discriminate; equated; try (intros each i inside; now apply (IH _ _ _ H), each);
    repeat match goal with H : follows _ _ _ = true |- _ => generalize (IH _ _ s H); clear H end; clear; simpl; tauto.
Qed.
